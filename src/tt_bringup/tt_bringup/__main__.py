from tt_bringup.cli import main

main()
