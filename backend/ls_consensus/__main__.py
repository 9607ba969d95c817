from ls_consensus.cli.app import main

main()
