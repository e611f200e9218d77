from mineenv.cli.main import main

main()
