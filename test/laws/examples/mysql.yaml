.server: &server
  setup: |
    mysql_up "CREATE USER ann@localhost IDENTIFIED BY 'old'; CREATE DATABASE my_shop; CREATE TABLE my_shop.t (a INT, b INT);
      GRANT SELECT, INSERT ON my_shop.* TO ann@localhost"
  observe: mysql_sql 'SELECT * FROM mysql.global_priv; SELECT * FROM mysql.db; SELECT * FROM information_schema.schemata; SELECT * FROM my_shop.t'
  ignore: [/srv/mysql]
  needs: [mariadbd]

mysql_user.present:
  - <<: *server
    args: {name: "o'neil\\", password: "it's ?"}
    check: mariadb -u "o'neil\\" "-pit's ?" -e 'SELECT 1'
  - {<<: *server, args: {name: ann, password: new}, check: mariadb -u ann -pnew -e 'SELECT 1'}
mysql_user.absent:
  - {<<: *server, args: {name: ann}}
mysql_database.present:
  - {<<: *server, args: {name: 'my`shop', character_set: utf8, collate: utf8_bin}}
mysql_database.absent:
  - {<<: *server, args: {name: my_shop}, observe: mysql_sql 'SHOW DATABASES'}
mysql_grants.present:
  - {<<: *server, args: {grant: 'update (a, b), delete', database: my_shop.t, user: ann, grant_option: true, ssl_option: [SSL: true]}}
mysql_grants.absent:
  - {<<: *server, args: {grant: insert, database: my_shop.*, user: ann}, check: mysql_sql 'SHOW GRANTS FOR ann@localhost' | grep 'SELECT ON'}
mysql_query.run:
  - {<<: *server, args: {database: my_shop, query: SELECT 1 AS one, output: /srv/answer, overwrite: false}, check: 'grep -x one:1 /srv/answer'}
mysql_query.run_file:
  - <<: *server
    args: {database: my_shop, query_file: 'salt://fill.sql', output: grain, grain: filled, overwrite: false}
    files: {/srv/salt/fill.sql: "-- Rows\nINSERT INTO t\nVALUES (1, 2); SELECT * FROM t"}
