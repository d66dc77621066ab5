// Package mysql manages MySQL and MariaDB over their own protocol.
//
// Users' text reaches SQL only quoted, except for a query that is given as one.
package mysql

import "github.com/brine-cm/brine/internal/module"

// Module returns the mysql functions and the mysql_* states.
func Module() module.Module {
	return module.Module{
		Functions: []*module.Function{
			module.Action("mysql.query", "Run a query.", runQuery),
			module.Action("mysql.file_query", "Run the queries of a file.", runFile),
			query("mysql.version", "Return the server's version.", version),
			query("mysql.status", "Map the server's status variables to their values.", status),
			query("mysql.showvariables", "List the session's variables.", listing("SHOW VARIABLES")),
			query("mysql.showglobal", "List the global variables.", listing("SHOW GLOBAL VARIABLES")),
			query("mysql.processlist", "List the sessions.", listing("SHOW FULL PROCESSLIST")),
			query("mysql.get_master_status", "Describe the binary log.", firstRow("SHOW MASTER STATUS")),
			query("mysql.get_slave_status", "Describe replication from the master.", firstRow("SHOW SLAVE STATUS")),
			query("mysql.slave_lag", "Return the seconds behind the master; -1 if this is no replica, -2 if it is stopped.", replicaLag),
			action("mysql.free_slave", "Stop replicating, and forget the master.", freeReplica),
			query("mysql.plugins_list", "List the plugins.", listPlugins),
			query("mysql.plugin_status", "Return a plugin's status, or an empty string.", pluginStatus),
			action("mysql.plugin_add", "Install a plugin.", addPlugin),
			action("mysql.plugin_remove", "Uninstall a plugin.", removePlugin),
			query("mysql.db_list", "List the databases.", listDatabases),
			query("mysql.db_exists", "Tell whether a database exists.", databaseExists),
			query("mysql.db_get", "Return a database's character set and collation.", getDatabase),
			query("mysql.db_tables", "List a database's tables.", listTables),
			action("mysql.db_create", "Create a database.", createDatabase),
			action("mysql.alter_db", "Change a database's character set or collation.", alterDatabase),
			action("mysql.db_remove", "Drop a database.", removeDatabase),
			query("mysql.db_check", "Check tables.", onTables("CHECK")),
			action("mysql.db_repair", "Repair tables.", onTables("REPAIR")),
			action("mysql.db_optimize", "Optimize tables.", onTables("OPTIMIZE")),
			query("mysql.user_list", "List the accounts.", listing("SELECT User, Host FROM mysql.user")),
			query("mysql.user_exists", "Tell whether an account exists, with the password if one is given.", userExists),
			query("mysql.user_info", "Return an account's row of mysql.user.", userInfo),
			action("mysql.user_create", "Create an account.", createUser),
			action("mysql.user_chpass", "Change an account's password.", changePassword),
			action("mysql.user_remove", "Drop an account.", removeUser),
			module.Query("mysql.verify_login", "Tell whether a user can log in.", verifyLogin),
			query("mysql.user_grants", "List an account's grants.", userGrants),
			query("mysql.grant_exists", "Tell whether an account has privileges.", grantExists),
			action("mysql.grant_add", "Grant privileges.", addGrant),
			action("mysql.grant_revoke", "Revoke privileges.", revokeGrant),
			module.Query("mysql.tokenize_grant", "Split a GRANT statement into its parts.", tokenizeGrant),
			module.Query("mysql.quote_identifier", "Quote a name for SQL.", quoteIdentifier),
		},
		States: []*module.State{
			module.DefineState("mysql_user.present", "Keep an account, and its password.", planUser),
			module.DefineState("mysql_user.absent", "Keep an account absent.", planNoUser),
			module.DefineState("mysql_database.present", "Keep a database.", planDatabase),
			module.DefineState("mysql_database.absent", "Keep a database absent.", planNoDatabase),
			module.DefineState("mysql_grants.present", "Keep privileges granted.", planGrant),
			module.DefineState("mysql_grants.absent", "Keep privileges revoked.", planNoGrant),
			module.DefineState("mysql_query.run", "Run a query, and perhaps keep its result.", planQuery),
			module.DefineState("mysql_query.run_file", "Run the queries of a file, and perhaps keep their result.", planFile),
		},
	}
}
