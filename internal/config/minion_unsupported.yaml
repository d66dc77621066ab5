# Settings that Salt honours and Brine does not, with their defaults. Any other value gets a warning.
cython_enable: false
enable_zip_modules: false
ext_job_cache: ""
features: {}
fips_mode: false
gpg_cache: false
grains_cache: false
id_function: {}
log_granular_levels: {}
log_rotate_max_bytes: 0
module_executors: []
modules_max_memory: -1
outputter_dirs: []
snapper_states: false
use_master_when_local: false
