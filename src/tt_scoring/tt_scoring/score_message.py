"""The game or match in play, as the `score` topic's message."""

import math

from tt_msgs import msg
from tt_sessions import wording
from tt_sessions.games import counts
from tt_sessions.session import Session


def score_message(session: Session) -> msg.Score:
    score = msg.Score(mode=session.rules.mode, calls=len(session.calls), last_id=session.record.last_id)
    score.names, score.last_winner = list(session.rules.names), msg.Score.NOBODY
    score.launcher_side, score.side_inferred = session.launcher_side, session.side_inferred
    score.mode_inferred = session.mode_inferred
    winner = _fill_match(score, session) if session.matches else _fill_game(score, session)
    score.winner = msg.Score.NOBODY if winner is None else winner
    return score


def _fill_match(score: msg.Score, session: Session) -> int | None:
    """Returns the winner."""
    match = session.matches[-1]
    score.game = len(session.matches)
    score.points = list(match.score.shown_points)
    score.games = list(match.score.games_won)
    score.server, score.server_known = match.score.server, match.first_server is not None
    score.ends, score.swapped = list(match.ends), match.ends[0] != match.home
    score.change_ends = match.must_change_ends
    score.finished_games = [msg.GameScore(points=list(points)) for points in match.score.games]
    score.over = match.score.winner is not None
    score.call_ids = [rally.point.id for rally in match.rallies]
    score.call_unsure = [rally.point.unsure for rally in match.rallies]
    score.call_winners = [rally.winner for rally in match.rallies]
    for rally in match.rallies[-1:]:
        score.last_point, score.last_winner = wording.CAUSE_WORDS[rally.point.cause], rally.winner
    return match.score.winner


def _fill_game(score: msg.Score, session: Session) -> int | None:
    """Returns the winner."""
    game, winners = session.games[-1], [game.winner for game in session.games]
    score.game = len(session.games)
    score.points = [game.score.player, game.score.machine]
    score.games = [winners.count(0), winners.count(1)]
    ended = [one.score for one in session.games if one.over or one is not game]
    score.finished_games = [msg.GameScore(points=[one.player, one.machine]) for one in ended]
    score.game_shots, score.game_length = len(game.shots), game.length or 0
    score.feeds_per_round = game.feeds_per_round
    score.round, score.rounds = max(len(game.rounds), 1), math.ceil(score.game_length / game.feeds_per_round)
    score.round_outcomes = [shot.outcome for shots in game.rounds[-1:] for shot in shots]
    score.counts = msg.OutcomeCounts(**counts(game.shots))
    score.over = game.over
    score.call_ids = [shot.id for shot in game.shots]
    score.call_unsure = [shot.unsure for shot in game.shots]
    return game.winner
