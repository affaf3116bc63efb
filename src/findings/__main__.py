from findings.cli.main import main

raise SystemExit(main())
