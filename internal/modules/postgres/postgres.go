// Package postgres manages PostgreSQL through psql.
//
// Users' text reaches SQL only through [identifier] and [literal]. Statements go
// to psql's standard input, and a role's password is hashed before it leaves.
package postgres

import (
	"errors"
	"slices"

	"github.com/brine-cm/brine/internal/module"
)

// Module returns the postgres functions and the postgres_* states.
func Module() module.Module {
	return module.Module{
		Available: func(env *module.Env) error {
			if program(env, "psql") == "" {
				return errors.New("psql was not found; install it, or set postgres.bins_dir")
			}
			return nil
		},
		Functions: slices.Concat(serverFunctions(), objectFunctions()),
		States: []*module.State{
			module.DefineState("postgres_user.present", "Keep a role that can log in.", userKind.planPresent),
			module.DefineState("postgres_user.absent", "Keep a user absent.", userKind.planAbsent),
			module.DefineState("postgres_group.present", "Keep a role that cannot log in.", groupKind.planPresent),
			module.DefineState("postgres_group.absent", "Keep a group absent.", groupKind.planAbsent),
			module.DefineState("postgres_database.present", "Keep a database.", planDatabase),
			module.DefineState("postgres_database.absent", "Keep a database absent.", planNoDatabase),
			module.DefineState("postgres_extension.present", "Keep an extension installed.", planExtension),
			module.DefineState("postgres_extension.absent", "Keep an extension absent.", planNoExtension),
			module.DefineState("postgres_schema.present", "Keep a schema.", planSchema),
			module.DefineState("postgres_schema.absent", "Keep a schema absent.", planNoSchema),
			module.DefineState("postgres_privileges.present", "Keep privileges granted.", planGranted),
			module.DefineState("postgres_privileges.absent", "Keep privileges revoked.", planRevoked),
			module.DefineState("postgres_language.present", "Keep a procedural language installed.", planLanguage),
			module.DefineState("postgres_language.absent", "Keep a procedural language absent.", planNoLanguage),
			module.DefineState("postgres_tablespace.present", "Keep a tablespace.", planTablespace),
			module.DefineState("postgres_tablespace.absent", "Keep a tablespace absent.", planNoTablespace),
			module.DefineState("postgres_cluster.present", "Keep a cluster of Debian's postgresql-common.", planCluster),
			module.DefineState("postgres_cluster.absent", "Keep a cluster stopped and deleted.", planNoCluster),
			module.DefineState("postgres_initdb.present", "Keep a data folder initialized.", planDataFolder),
		},
	}
}

func serverFunctions() []*module.Function {
	return []*module.Function{
		module.Query("postgres.version", "Return the server's version.", version),
		module.Action("postgres.psql_query", "Run a query, and return its rows.", psqlQuery),
		module.Action("postgres.cluster_create", "Create a cluster.", createCluster),
		module.Query("postgres.cluster_list", "List the clusters.", listClusters),
		module.Query("postgres.cluster_exists", "Tell whether a cluster exists.", clusterExists),
		module.Action("postgres.cluster_remove", "Delete a cluster.", removeCluster),
		module.Action("postgres.datadir_init", "Initialize a data folder.", initDataFolder),
		module.Query("postgres.datadir_exists", "Tell whether a data folder is initialized.", dataFolderExists),
		module.Query("postgres.user_list", "Describe every role.", listRoles),
		module.Query("postgres.role_get", "Describe a role, or return None.", getRole),
		module.Query("postgres.user_exists", "Tell whether a role exists.", roles.exists),
		module.Action("postgres.user_create", "Create a role that can log in.", userKind.create),
		module.Action("postgres.user_update", "Change a user.", updateRole),
		module.Action("postgres.user_remove", "Drop a user.", roles.remove),
		module.Action("postgres.group_create", "Create a role that cannot log in.", groupKind.create),
		module.Action("postgres.group_update", "Change a group.", updateRole),
		module.Action("postgres.group_remove", "Drop a group.", roles.remove),
		module.Query("postgres.privileges_list", "Map roles to their privileges on an object.", listPrivileges).
			Ordered("name object_type prepend maintenance_db user host port password runas"),
		module.Query("postgres.has_privileges", "Tell whether a role has privileges on an object.", hasPrivileges).
			Ordered("name object_name object_type privileges grant_option prepend maintenance_db user host"),
		module.Action("postgres.privileges_grant", "Grant privileges.", grantPrivileges).
			Ordered("name object_name object_type privileges grant_option prepend maintenance_db user host"),
		module.Action("postgres.privileges_revoke", "Revoke privileges.", revokePrivileges).
			Ordered("name object_name object_type privileges prepend maintenance_db user host port"),
	}
}

func objectFunctions() []*module.Function {
	return []*module.Function{
		module.Query("postgres.db_list", "Describe every database.", databases.list),
		module.Query("postgres.db_exists", "Tell whether a database exists.", databases.exists),
		module.Action("postgres.db_create", "Create a database.", createDatabase).
			Ordered("name user host port maintenance_db password tablespace encoding lc_collate"),
		module.Action("postgres.db_alter", "Change a database's owner or tablespace.", alterDatabase).
			Ordered("name user host port maintenance_db password tablespace owner owner_recurse"),
		module.Action("postgres.db_remove", "End a database's sessions, and drop it.", removeDatabase),
		module.Action("postgres.owner_to", "Give a database and what it holds to a role.", ownerTo).
			Ordered("dbname ownername user host port password runas"),
		module.Query("postgres.tablespace_list", "Describe every tablespace.", tablespaces.list),
		module.Query("postgres.tablespace_exists", "Tell whether a tablespace exists.", tablespaces.exists),
		module.Action("postgres.tablespace_create", "Create a tablespace.", createTablespace),
		module.Action("postgres.tablespace_alter", "Change a tablespace.", alterTablespace).
			Ordered("name user host port maintenance_db password new_name new_owner set_option"),
		module.Action("postgres.tablespace_remove", "Drop a tablespace.", tablespaces.remove),
		module.Query("postgres.available_extensions", "Describe the extensions that can be installed.", availableExtensions.list),
		module.Query("postgres.installed_extensions", "Describe the installed extensions.", extensions.list),
		module.Query("postgres.get_available_extension", "Describe an extension that can be installed, or return None.", availableExtensions.get),
		module.Query("postgres.get_installed_extension", "Describe an installed extension, or return None.", extensions.get),
		module.Query("postgres.is_available_extension", "Tell whether an extension can be installed.", availableExtensions.exists),
		module.Query("postgres.is_installed_extension", "Tell whether an extension is installed.", extensions.exists),
		module.Query("postgres.create_metadata", "Tell what create_extension would have to do.", extensionMetadata),
		module.Action("postgres.create_extension", "Install, move or upgrade an extension.", createExtension),
		module.Action("postgres.drop_extension", "Drop an extension.", dropExtension),
		module.Query("postgres.schema_list", "Describe a database's schemas.", listSchemas),
		module.Query("postgres.schema_get", "Describe a schema, or return None.", getSchema),
		module.Query("postgres.schema_exists", "Tell whether a schema exists.", schemaExists),
		module.Action("postgres.schema_create", "Create a schema.", createSchema),
		module.Action("postgres.schema_remove", "Drop an empty schema.", removeSchema),
		module.Query("postgres.language_list", "List a database's languages.", listLanguages),
		module.Query("postgres.language_exists", "Tell whether a language is installed.", languageExists),
		module.Action("postgres.language_create", "Install a language.", createLanguage),
		module.Action("postgres.language_remove", "Drop a language.", removeLanguage),
	}
}
