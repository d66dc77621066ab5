# Settings that Salt's master honours and Brine's does not, with their defaults. Any other value gets a warning.
cluster_pki_dir: null
eauth_acl_module: ""
ext_job_cache: ""
fips_mode: false
gpg_cache: false
log_granular_levels: {}
log_rotate_max_bytes: 0
master_job_cache: "local_cache"
open_mode: false
order_masters: false
rest_tornado: {}
syndic_master: "masterofmasters"
