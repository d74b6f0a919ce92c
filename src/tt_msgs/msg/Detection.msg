# A ball in the picture. Pixels count from the top left.
float64 u       # px, centre
float64 v       # px
float64 width   # px, including the blur streak
float64 height  # px
float64 score   # 0 to 1
