.setups:
  venv: &venv wheel_build demo 1.0; wheel_build demo 2.0; venv_quick /srv/env
  demo: &demo wheel_build demo 1.0; wheel_build demo 2.0; venv_quick /srv/env; /srv/env/bin/python -m pip install demo==1.0
  origin: &origin git_commit_file /srv/origin version one; git -C /srv/origin tag v1
  behind: &behind |
    git_commit_file /srv/origin version one; git clone /srv/origin /srv/app; git_commit_file /srv/origin version two
  npm: &npm npm_build demo 1.0.0; npm pack /srv/npm/demo --pack-destination /srv/npm
  gems: &gems gem_build demo 1.0; gem_build demo 2.0

pip.installed:
  - {args: {name: 'demo >= 1, < 2', bin_env: /srv/env}, setup: *venv, check: grep -q 1.0 /srv/env/lib/*/site-packages/demo.py}
  - {args: {name: demo, bin_env: /srv/env, upgrade: true}, setup: *demo, check: grep -q 2.0 /srv/env/lib/*/site-packages/demo.py}
pip.removed:
  - {args: {name: Demo, bin_env: /srv/env}, setup: *demo}
pip.uptodate:
  - {args: {bin_env: /srv/env}, setup: *demo}
virtualenv.managed:
  - args: {name: /srv/env, venv_bin: venv, python: /usr/bin/python3, requirements: 'salt://app/requirements.txt'}
    files: {/srv/salt/app/requirements.txt: -r base.txt, /srv/salt/app/base.txt: demo}
    setup: wheel_build demo 1.0
    check: /srv/env/bin/python -Bc 'import demo'
virtualenv.manage:
  - {args: {name: /srv/env, pip_pkgs: [demo]}, setup: *venv}
virtualenv_mod.managed:
  - {args: {name: /srv/env, venv_bin: venv}, files: {/usr/local/sbin/python3: "#!/bin/sh\nexec /usr/bin/python3 -m venv --without-pip /srv/env"}, fails: python3}

git.latest:
  - {args: {name: /srv/origin, target: /srv/app, rev: v1}, setup: *origin, fails: git clone, predicts: A dry run names no revision for a new clone.}
  - {args: {name: /srv/origin, target: /srv/app}, setup: *behind, fails: git fetch, check: grep -q two /srv/app/version}
  - args: {name: /srv/origin, target: /srv/app, mirror: true}
    setup: git_commit_file /srv/origin version one; git clone --mirror /srv/origin /srv/app; git_commit_file /srv/origin version two
    ignore: [/srv/app/FETCH_HEAD]
git.detached:
  - {args: {name: /srv/origin, target: /srv/app, rev: v1}, setup: *origin, fails: git clone, ignore: [/srv/app/.git/FETCH_HEAD], check: test -e /srv/app/version}
git.cloned:
  - {args: {name: /srv/origin, target: /srv/app, branch: master}, setup: *origin, fails: git clone}
git.present:
  - {args: {name: /srv/new.git, shared: group}, fails: git init}
git.config_set:
  - {args: {name: user.name, value: Ann, global: true}, fails: git --replace-all, predicts: A dry run leaves out the key.}
git.config_unset:
  - {args: {name: 'remote\..*', repo: /srv/app}, setup: *behind, fails: git --unset}

npm.installed:
  - args: {name: /srv/npm/demo-1.0.0.tgz}
    setup: *npm
    kind: repeats
    fails: npm install
    check: test -e /srv/node/lib/node_modules/demo/package.json
npm.removed:
  - {args: {name: demo}, setup: npm_build demo 1.0.0; npm install --global /srv/npm/demo, fails: npm uninstall}
npm.bootstrap:
  - args: {name: /srv/site}
    files: {/srv/site/package.json: '{"dependencies": {"demo": "file:../npm/demo-1.0.0.tgz"}}'}
    setup: *npm
    ignore: [/srv/site/package-lock.json, /srv/site/node_modules/.package-lock.json]
    predicts: A dry run reports npm's summary.
npm.cache_cleaned:
  - {args: {name: ''}, setup: *npm, fails: npm cache clean}

gem.installed:
  - {args: {name: demo, version: '~> 1.0'}, setup: *gems, fails: gem install, check: gem list | grep -F 'demo (1.0)'}
gem.removed:
  - {args: {name: demo}, setup: gem_build demo 1.0; gem install demo, fails: gem uninstall}
gem.sources_add:
  - {args: {name: 'http://localhost:8080/'}, setup: *gems, fails: gem --add}
gem.sources_remove:
  - {args: {name: 'http://localhost:8080/'}, setup: 'gem_build demo 1.0; gem sources --add http://localhost:8080/', fails: gem --remove}
