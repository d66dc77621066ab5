# Shell functions for the cases about language package managers and database servers.

# wheel_build NAME VERSION: puts a wheel into /srv/wheels, which pip then uses in place of an index.
wheel_build() {
  local work info=$1-$2.dist-info
  work=$(mktemp -d)
  mkdir -p /srv/wheels "$work/$info"
  echo "version = '$2'" >"$work/$1.py"
  printf 'Metadata-Version: 2.1\nName: %s\nVersion: %s\n' "$1" "$2" >"$work/$info/METADATA"
  printf 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n' >"$work/$info/WHEEL"
  printf '%s,,\n' "$1.py" "$info"/{METADATA,WHEEL,RECORD} >"$work/$info/RECORD"
  (cd "$work" && zip -qr "/srv/wheels/$1-$2-py3-none-any.whl" .)
  rm -r "$work"
  printf '[global]\nno-index = true\nfind-links = /srv/wheels\n' >/etc/pip.conf
  export PIP_CONFIG_FILE=/etc/pip.conf
}

# venv_quick DIR: a virtual environment that borrows the system's pip, which saves seconds.
venv_quick() {
  /usr/bin/python3 -m venv --without-pip "$1"
  # Without another file there, removing the last package would take the link along.
  (cd "$1"/lib/python3*/site-packages && ln -s /usr/lib/python3/dist-packages/pip . && touch README)
}

# npm_build NAME VERSION: a package in /srv/npm/NAME, and an npm that stays off the network.
npm_build() {
  [ ! -e /opt/brine-ci/bin/npm ] || ln -sf /opt/brine-ci/bin/{node,npm} /usr/local/sbin/
  export npm_config_offline=true npm_config_audit=false npm_config_cache=/var/cache/npm npm_config_prefix=/srv/node
  export NODE_DISABLE_COMPILE_CACHE=1
  mkdir -p "/srv/npm/$1" /srv/node/lib
  echo "{\"name\": \"$1\", \"version\": \"$2\"}" >"/srv/npm/$1/package.json"
}

# gem_build NAME VERSION: a gem in /srv/gems, which is then the only source and serves nothing else.
gem_build() {
  mkdir -p /srv/gems/gems
  echo "Gem::Specification.new { |s| s.name = '$1'; s.version = '$2'; s.summary = s.author = 'Demo' }" >/srv/gems/spec
  gem build --silent /srv/gems/spec -o "/srv/gems/gems/$1-$2.gem"
  gem generate_index --silent -d /srv/gems
  echo ':sources: [http://127.0.0.1:8080/]' >/etc/gemrc
  export GEM_SPEC_CACHE=/var/cache/gems
  listening 8080 || http_up /srv/gems
}

# postgres_up [SQL]: starts a new server on the default socket, and runs SQL there.
postgres_up() {
  local bin
  bin=$(printf '%s\n' /usr/lib/postgresql/*/bin | tail -1)
  ln -sf "$bin/psql" /usr/local/sbin/ # Debian's wrapper is slow to start.
  install -d -o postgres /srv/postgres /srv/space /run/postgresql
  as_postgres "$bin/initdb" --no-sync --encoding=UTF8 --locale=C --auth-local=peer --auth-host=md5 /srv/postgres >/dev/null
  as_postgres "$bin/pg_ctl" -D /srv/postgres -l /srv/postgres/log -o '-F -c shared_buffers=8MB -c autovacuum=off' start >/dev/null
  [ $# = 0 ] || postgres_sql "$1" >/dev/null
}

as_postgres() { (cd / && setpriv --reuid=postgres --regid=postgres --init-groups "$@"); }

# postgres_sql SQL [DATABASE]: prints the rows that SQL gives.
postgres_sql() { as_postgres psql -XqAt -v ON_ERROR_STOP=1 -d "${2:-postgres}" <<<"$1"; }

# postgres_writes: a number that grows with every transaction that writes.
postgres_writes() { postgres_sql 'SELECT txid_snapshot_xmax(txid_current_snapshot())'; }

# mysql_up [SQL]: starts a new MariaDB on the default socket and port, and runs SQL there.
mysql_up() {
  local options=(--no-defaults --datadir=/srv/mysql --innodb-log-file-size=4M --innodb-buffer-pool-size=8M --innodb-flush-method=nosync)
  install -d -o mysql /srv/mysql /run/mysqld
  mariadb-install-db "${options[@]}" --user=mysql --skip-test-db >/dev/null
  mariadbd "${options[@]}" --user=mysql --socket=/run/mysqld/mysqld.sock --bind-address=127.0.0.1 >/dev/null 2>&1 &
  eventually 30 mysql_sql 'SELECT 1'
  [ $# = 0 ] || mysql_sql "$1" >/dev/null
}

# mysql_sql SQL: prints the rows that SQL gives.
mysql_sql() { mariadb --batch --raw --skip-column-names <<<"$1"; }
