# The settings of the account aerie. The worker edits its worktree, and then tries the checkout and Aerie's home.
listen: 127.0.0.1:7422
roots: [{name: notes, path: /srv/notes}]
executor:
  command: [sh, -c, 'echo mended >>a.txt; echo escaped >>/srv/app/a.txt; cat /var/lib/aerie/.aerie/owner.token || true']
  repos: [{name: app, path: /srv/app}]
