"""What the nodes share. Only this part of `tt_core` imports ROS."""
