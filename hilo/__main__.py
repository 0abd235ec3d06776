from hilo.cli.main import main

main()
