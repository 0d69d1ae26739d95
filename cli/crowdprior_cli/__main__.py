from crowdprior_cli import main

main()
