# The game or match in play, with every correction applied. Sent whenever any of it changes.
# Players are 0 and 1, as in names: player is the first name's points and machine the second's.
std_msgs/Header header
string mode                # drill or match
string[2] names
uint32 player              # once a match is over, the points of its last game
uint32 machine
uint32 calls               # shots or points that count in the session so far
uint32 game_shots          # shots in this game; counts[0] of them are valid
uint32 round               # in this game, from 1
uint32 rounds              # in this game; 0 if it has no end
uint32 feeds_per_round
string[] round_outcomes    # of the latest round
uint32[4] counts           # valid, incorrect_landing, out and miss in this game
uint32[2] games            # games won: in this match, or against the machine in this session
uint8 server               # match: 0 or 1; a guess unless server_known
bool swapped               # match: the players have changed ends
string last_point          # match: its cause
int8 last_winner           # match: 0 or 1; -1 before the first point
bool watching              # the tracker's flights are reaching the scoring
bool over                  # the game has all its shots, or the match is won
int8 winner                # 0 or 1 once it is over; -1 until then, and for a draw
uint32 game                # which game or match of the session this is, from 1
uint32 game_length         # shots in the whole game: the drill's count, or the rules'; 0 if it has no end
bool server_known          # match: a serve has been seen
string[2] ends             # match: where each player is in the picture: left, right, near or far
uint32 last_id             # of the newest call; it rises with each new call, and never with a correction
uint32[] call_ids          # the shots of this game or points of this match, in play order; see Correct
bool[] call_unsure         # for each of call_ids
uint8[] call_winners       # match: for each of call_ids
