# The game in play. In a match, player is the first name's points and machine the second's.
std_msgs/Header header
string mode                # drill or match
string[2] names
uint32 player
uint32 machine
uint32 calls               # shots or points in the session so far
uint32 game_shots          # shots in this game
uint32 round               # in this game, from 1
uint32 rounds
uint32 feeds_per_round
string[] round_outcomes    # of the latest round
uint32[4] counts           # valid, incorrect_landing, out and miss in this game
uint32[2] games            # match: games won
uint8 server               # match: 0 or 1
bool swapped               # match: the players have changed ends
string last_point          # match: its cause
int8 last_winner           # match: 0 or 1; -1 before the first point
bool watching              # the tracker's flights are reaching the scoring
bool over                  # the game or match is decided
