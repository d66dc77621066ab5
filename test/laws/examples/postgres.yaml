.server: &server
  setup: |
    postgres_up 'CREATE ROLE ann; CREATE ROLE staff; CREATE DATABASE shop; CREATE SCHEMA old; CREATE EXTENSION citext;
      CREATE TABLE a (id serial); CREATE TABLE "B b" (); GRANT SELECT ON a TO staff'
  observe: postgres_writes
  ignore: [/srv/postgres, /srv/space, /run/postgresql]
  needs: [psql, pg_createcluster]

postgres_user.present:
  - <<: *server
    args: {name: "o'neil \"jr\"\\", password: "it's é", encrypted: scram-sha-256, groups: [staff], createdb: true, valid_until: '2999-01-01'}
    fails: psql
    check: PGPASSWORD="it's é" psql -h 127.0.0.1 -U "o'neil \"jr\"\\" -c 'SELECT 1' postgres
postgres_user.absent:
  - {<<: *server, args: {name: ann}}
postgres_group.present:
  - {<<: *server, args: {name: ann, createroles: true, password: secret, groups: staff, connlimit: 3}}
postgres_group.absent:
  - {<<: *server, args: {name: ann}}
postgres_database.present:
  - {<<: *server, args: {name: new=db, owner: ann, encoding: UTF-8, template: template0}}
  - <<: *server
    args: {name: postgres, owner: ann, owner_recurse: true}
    check: test "$(postgres_sql "SELECT tableowner FROM pg_tables WHERE tablename = 'B b'")" = ann
postgres_database.absent:
  - {<<: *server, args: {name: shop}}
postgres_extension.present:
  - {<<: *server, args: {name: uuid-ossp, maintenance_db: shop}}
postgres_extension.absent:
  - {<<: *server, args: {name: citext}}
postgres_schema.present:
  - {<<: *server, args: {name: sales, dbname: shop, owner: ann}}
postgres_schema.absent:
  - {<<: *server, args: {name: old, dbname: postgres}}
postgres_privileges.present:
  - {<<: *server, args: {name: ann, object_name: ALL, object_type: table, privileges: [ALL], grant_option: true}}
  - {<<: *server, args: {name: ann, object_name: staff, object_type: group}}
postgres_privileges.absent:
  - {<<: *server, args: {name: PUBLIC, object_name: shop, object_type: database, privileges: [connect, create]}}
postgres_language.present:
  - {<<: *server, args: {name: plpgsql, maintenance_db: postgres}, setup: postgres_up 'DROP EXTENSION plpgsql'}
postgres_language.absent:
  - {<<: *server, args: {name: plpgsql, maintenance_db: shop}}
postgres_tablespace.present:
  - {<<: *server, args: {name: fast, directory: /srv/space, owner: ann, options: {seq_page_cost: 1.1}}}
postgres_tablespace.absent:
  - {<<: *server, args: {name: fast}, setup: postgres_up "CREATE TABLESPACE fast LOCATION '/srv/space'"}
postgres_cluster.present:
  - {args: {name: extra, version: current, port: 5544}, setup: 'sed -i "s/current/$(ls /usr/lib/postgresql | tail -1)/" /srv/salt/example.sls', fails: pg_createcluster}
postgres_cluster.absent:
  - args: {name: extra, version: current}
    setup: |
      version=$(ls /usr/lib/postgresql | tail -1)
      sed -i "s/current/$version/" /srv/salt/example.sls; pg_createcluster "$version" extra -- --no-sync
    fails: pg_dropcluster
postgres_initdb.present:
  - args: {name: /var/lib/postgresql/extra, password: secret, locale: C}
    setup: 'mkdir -p /etc/salt; echo "postgres.bins_dir: $(ls -d /usr/lib/postgresql/*/bin | tail -1)" >>/etc/salt/minion'
