from crowdprior_service.cli import main

main()
