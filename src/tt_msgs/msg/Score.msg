# The game or match in play, with every correction applied. Sent whenever any of it changes.
# Players are 0 and 1, and index every pair. In a drill, 1 is the machine.
string DRILL=drill
string MATCH=match
int8 NOBODY=-1

std_msgs/Header header
bool watching                # the tracker's flights are reaching the scoring
string mode
bool mode_inferred           # it follows from the play, and may yet change
string launcher_side         # see Table
bool side_inferred           # it follows from the play, and may yet change
string[2] names
uint32[2] points             # once a match is over, those of its last game
uint32[2] games              # games won: in this match, or in this session of drills
GameScore[] finished_games   # those of this match, or of this session of drills
uint32 game                  # which game or match of the session this is, from 1
bool over                    # the game has all its shots, or the match is won
int8 winner                  # NOBODY until it is over, and for a draw

uint32 calls                 # shots or points that count in the session so far
uint32 last_id               # of the newest call; it rises with each new call, and never with a correction
uint32[] call_ids            # the shots of this game or points of this match, in play order; see Correct
bool[] call_unsure           # for each of call_ids

# A drill
uint32 game_shots            # shots in this game so far
uint32 game_length           # shots in the whole game: the drill's count, or the rules'; 0 if it has no end
uint32 round                 # in this game, from 1
uint32 rounds                # in this game; 0 if it has no end
uint32 feeds_per_round
string[] round_outcomes      # of the latest round; see Shot
OutcomeCounts counts         # in this game

# A match
uint8 server                 # a guess unless server_known
bool server_known            # a serve has been seen
string[2] ends               # where each player is in the picture; see Table
bool swapped                 # the players have changed ends
bool change_ends             # they must do so before the next serve
string last_point            # its cause, in words
int8 last_winner             # NOBODY before the first point
uint8[] call_winners         # for each of call_ids
