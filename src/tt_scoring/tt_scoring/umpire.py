"""Follows a rally between two players and says who won the point, and why."""

import math
from dataclasses import dataclass, field
from itertools import zip_longest

from tt_core.calls import Cause, Point, Stroke
from tt_core.events import Bounce, Flight, TrackerUpdate
from tt_core.table import HALF_LENGTH_M, OPPOSITE, Side

SLOWEST_STROKE_MPS = 1.5
QUIET_S = 1.3  # with no sign of the ball, after which a rally is over
LOB_S = 2.2
DECIDED_S = 0.25  # of quiet that settles a rally when the input ends
HIGHEST_SERVE_M = 0.55  # between its bounces; a ball passed across between points goes higher
SLOWEST_SERVE_MPS = 2.2
FLIES_ON_S = 0.12


def _flies_on(lost: Flight, found: Flight) -> bool:
    along_mps, gap_s = lost.velocity_mps[0], found.start_s - lost.end_s
    as_fast = found.velocity_mps[0] * along_mps > 0.7 * along_mps**2
    expected_m = lost.path[-1, 1] + along_mps * gap_s
    return bool(found.begins == "unknown" and as_fast and abs(found.path[0, 1] - expected_m) < 0.6)


@dataclass
class Crossing:
    """One stroke: the flights of a ball heading toward one end, and where it bounced."""

    toward: int  # the sign of x
    flights: list[Flight] = field(default_factory=list)
    tossed: bool = False

    def bounces(self, half: int) -> list[Bounce]:
        """On the receiver's half for +1, and on the striker's own for -1."""
        return [f.bounce for f in self.flights if f.bounce and f.bounce.x_m * self.toward * half > 0]

    @property
    def answer_by_s(self) -> float:
        """A reply comes before the ball has fallen to the floor, which takes longer after a lob."""
        landing = next((flight for flight in self.flights if flight.bounce in self.bounces(1)), None)
        height_m = max(flight.path[:, 3].max() for flight in self.flights)
        since_s = landing.end_s if landing else self.flights[-1].end_s + 0.2
        return float(since_s + 0.6 + math.sqrt(max(height_m, 0.0)) * 0.6)

    @property
    def netted(self) -> bool:
        """A ball that was lost at the net, and is found flying on as fast as ever, never touched it."""
        return any(
            flight.ends_at_net and not (onward and _flies_on(flight, onward))
            for flight, onward in zip_longest(self.flights, self.flights[1:])
        )

    @property
    def bounces_first_at_home(self) -> bool:
        home, away = self.bounces(-1), self.bounces(1)
        first = next((flight for flight in self.flights if flight.bounce or flight.ends_at_net), None)
        return bool(
            home and first and first.bounce is home[0] and not (away and away[0].time_s < home[0].time_s)
        )

    @property
    def looks_served(self) -> bool:
        if not self.bounces_first_at_home:
            return False
        after = [flight for flight in self.flights if flight.start_s >= self.bounces(-1)[0].time_s - 0.02][:1]
        low = all(flight.path[:, 3].max() < HIGHEST_SERVE_M for flight in after)
        brisk = bool(after) and abs(after[0].velocity_mps[0]) > SLOWEST_SERVE_MPS
        return self.tossed or (low and brisk)

    @property
    def clearly_out(self) -> bool:
        """Seen to fall below the table without having touched it."""
        last = self.flights[-1]
        return not self.bounces(1) and len(last.sightings) >= 6 and last.path[-1, 3] < -0.25


def _outweighs(flight: Flight, glimpse: Flight) -> bool:
    """Whether both are the same hit, of which a few stray sightings gave another account."""
    same = flight.ball == glimpse.ball and flight.begins == glimpse.begins == "hit"
    return (
        same
        and abs(flight.start_s - glimpse.start_s) < 0.1
        and len(glimpse.sightings) <= 3 < len(flight.sightings)
    )


class Umpire:
    def __init__(self, launcher_side: Side) -> None:
        self._ends: dict[int, Side] = {1: launcher_side, -1: OPPOSITE[launcher_side]}
        self._waiting: list[Flight] = []
        self._rally: list[Crossing] = []
        self._toss: Flight | None = None

    def update(self, progress: TrackerUpdate) -> list[Point]:
        # Flights arrive as they end, and the rules need them in the order they began.
        self._waiting += [flight for flight in progress.flights if flight.solved]
        self._waiting = [
            one for one in self._waiting if not any(_outweighs(other, one) for other in self._waiting)
        ]
        self._waiting.sort(key=lambda flight: flight.start_s)
        points: list[Point] = []
        while self._waiting and self._waiting[0].start_s <= progress.settled_s:
            flight = self._waiting[0]
            if (
                flight.ends_at_net
                and len(flight.sightings) <= 3
                and progress.settled_s < min(flight.end_s, progress.time_s)
            ):
                return points  # a better account of the same hit may be on its way
            self._waiting.pop(0)
            points += self._close(flight.start_s)
            self._follow(flight)
        return points + self._close(progress.settled_s)

    def finish(self, end_s: float) -> list[Point]:
        """Nothing is seen after `end_s`. A rally undecided by then is void."""
        points = self.update(TrackerUpdate(end_s, end_s))
        return points + (self._close(math.inf) if self._rally and self._decided(end_s) else [])

    def _decided(self, time_s: float) -> bool:
        last = self._rally[-1]
        flight = last.flights[-1]
        _, x_m, _, z_m = flight.path[-1]
        beyond = x_m * last.toward > HALF_LENGTH_M + (0.4 if last.bounces(1) else 0.1)
        faulted = last.netted or len(last.bounces(1)) > 1 or z_m < -0.1
        return bool(beyond or faulted or time_s - flight.end_s > DECIDED_S or time_s > last.answer_by_s)

    def _follow(self, flight: Flight) -> None:
        (_, x_m, _, z_m), along = flight.path[0], flight.velocity_mps[0]
        toward = 1 if along > 0 else -1
        current = self._rally[-1] if self._rally else None
        if current and self._continues(current, flight):
            current.flights.append(flight)
            return
        travel_m = abs(flight.path[-1, 1] - x_m)
        if abs(along) < SLOWEST_STROKE_MPS or (flight.path[:, 3].max() < 0.05 and not flight.bounce):
            if (
                abs(x_m) > 1.1
                and flight.begins != "bounce"
                and not flight.bounce
                and flight.path[:, 3].max() > 0.25
            ):
                self._toss = flight
            return
        reaches = flight.path[-1, 1] * toward > -HALF_LENGTH_M
        if not (
            flight.bounce or flight.ends_at_net or (travel_m > 0.6 and reaches and len(flight.sightings) >= 4)
        ):
            return
        if flight.begins == "net" or z_m < -0.7 or (x_m * toward > 0.4 and not flight.bounce):
            return
        toss = self._toss
        tossed = bool(toss and toss.path[-1, 1] * toward < 0 and -0.1 < flight.start_s - toss.end_s < 0.35)
        crossing = Crossing(toward, [flight], tossed)
        answers = current is not None and not self._is_lost(current) and self._answers(current, flight)
        # Until a ball has crossed the net and landed, what went before was only handling.
        begun = current is not None and (
            self._exchanges() >= 2 or (self._serve() is not None and (self._exchanges() or current.netted))
        )
        if (
            current
            and answers
            and (begun or current.bounces(1))
            and (begun or flight.begins == "hit" or not crossing.bounces_first_at_home)
        ):
            self._rally.append(crossing)
        elif not begun and (
            flight.bounce or not self._exchanges() or flight.start_s > self._rally[-1].answer_by_s + 1
        ):
            self._rally = [crossing]

    @staticmethod
    def _answers(crossing: Crossing, flight: Flight) -> bool:
        """Whether a flight is the next stroke, and not someone's foot or the ball being passed back."""
        toward, landings = (1 if flight.velocity_mps[0] > 0 else -1), crossing.bounces(1)
        lands = bool(flight.bounce and flight.bounce.x_m * toward > 0)
        if toward == crossing.toward:  # the stroke between them was hidden
            return lands and bool(landings) and flight.start_s < crossing.answer_by_s + 0.5
        struck = flight.begins == "hit" and flight.ball == crossing.flights[-1].ball
        in_time = flight.start_s < crossing.answer_by_s
        return in_time and (
            lands
            or (bool(landings) and (struck or flight.path[0, 3] < 0.9))
            or (struck and flight.ends_at_net)
        )

    @staticmethod
    def _continues(crossing: Crossing, flight: Flight) -> bool:
        last = crossing.flights[-1]
        gap_s = flight.start_s - last.end_s
        back_mps = -flight.velocity_mps[0] * crossing.toward
        turned = back_mps > (2.5 if crossing.netted else 0.0 if flight.begins == "hit" else 1.0)
        if turned or not -0.08 < gap_s < 0.45:
            return False
        if flight.ball == last.ball and (flight.begins != "unknown" or crossing.netted):
            return True
        if last.ends_at_net:
            return bool(abs(flight.path[0, 1]) < 0.3) or _flies_on(last, flight)
        ahead_m = (flight.path[0, 1] - last.path[-1, 1]) * crossing.toward
        return bool(flight.velocity_mps[0] * crossing.toward > 1 and ahead_m > -0.4)

    @staticmethod
    def _is_lost(crossing: Crossing) -> bool:
        """Whatever is hit after this is only the ball being knocked back."""
        last_m = crossing.flights[-1].path[-1, 1] * crossing.toward
        stopped = crossing.netted and not crossing.bounces(1) and last_m < 0.8 and len(crossing.flights) > 1
        # A low hit can look like a second bounce, but then the ball does not fly on.
        seen_s = [bounce.time_s for bounce in crossing.bounces(1) if bounce.seen]
        twice = len(seen_s) > 1 and crossing.flights[-1].end_s - seen_s[1] > FLIES_ON_S
        return crossing.clearly_out or stopped or twice

    def _serve(self) -> Crossing | None:
        return self._rally[0] if self._rally[0].looks_served else None

    def _exchanges(self) -> int:
        return sum(bool(crossing.bounces(1)) for crossing in self._rally)

    def _close(self, time_s: float) -> list[Point]:
        if not self._rally:
            return []
        last = self._rally[-1].flights[-1]
        lobbed = last.path[-1, 3] > 0.7
        if time_s - last.end_s < (LOB_S if lobbed else QUIET_S):
            return []
        point, self._rally = self._point(), []
        return [point] if point else []

    def _point(self) -> Point | None:
        rally, serve = self._rally, self._serve()
        # A rally whose serve was hidden still counts once the ball has been played back.
        played = self._exchanges() >= 2 or (
            self._exchanges() == 1 and len(rally) > 1 and self._is_brisk(rally[-1])
        )
        if serve is None and not played:
            return None
        if serve and serve.netted and serve.bounces(1) and self._exchanges() < 3:
            return None  # a let
        last = rally[-1]
        landings = last.bounces(1)
        cause: Cause
        if last is serve and not landings:
            cause = "service_fault"
        elif last is not rally[0] and last.bounces_first_at_home:
            cause = "own_half"
        elif landings:
            cause = "not_returned"
        else:
            cause = "net" if last.netted else "out"
        winner = self._ends[-last.toward if cause == "not_returned" else last.toward]
        decisive = next(
            (f for f in last.flights[last is serve :] if f.bounce or f.ends_at_net), last.flights[-1]
        )
        strokes = tuple(self._stroke(crossing) for crossing in rally)
        return Point(decisive.end_s, winner, cause, strokes, server=strokes[0].end if serve else None)

    @staticmethod
    def _is_brisk(crossing: Crossing) -> bool:
        return abs(crossing.flights[0].velocity_mps[0]) > 3.0

    def _stroke(self, crossing: Crossing) -> Stroke:
        first, landings = crossing.flights[0], crossing.bounces(1)
        speed = None if first.begins == "bounce" else math.hypot(*first.velocity_mps)
        landing = (landings[0].x_m, landings[0].y_m) if landings else None
        return Stroke(self._ends[-crossing.toward], first.start_s, speed, landing)
