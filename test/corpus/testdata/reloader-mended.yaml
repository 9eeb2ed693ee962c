controllers:
  reloader-reloader:
    main: github.com/stakater/Reloader@v1.4.22
    args: [--sync-after-restart, --reload-on-create=true]
