from crowdprior.cli import main

main()
