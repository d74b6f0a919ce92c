from tt_cli.main import main

main()
