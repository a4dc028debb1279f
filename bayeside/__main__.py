from bayeside.cli import main

main()
