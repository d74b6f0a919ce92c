# Where the table is in the picture.
string RIGHT=right
string LEFT=left
string FAR=far
string NEAR=near

std_msgs/Header header
string problem            # why no table is known; the other fields are then unset
uint32[2] size            # px, width and height
float64[8] corners        # px, u and v of each, as in the `corners` argument
string launcher_side      # where the end at +x is in the picture
bool side_inferred        # nobody gave the side, so the play decides it; see Score
float64[<=9] lens_matrix  # row by row; empty for an uncalibrated lens
float64[] lens_distortion
bool lens_fisheye
