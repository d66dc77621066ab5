package docker

import (
	"cmp"
	"errors"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

// specArgs describe a container. See [field] for the api tag.
type specArgs struct {
	Image        string      `arg:"image" api:"Image,,unchecked" doc:"The image, which is pulled if it is missing."`
	Command      value.Value `arg:"command,alias=cmd" api:"Cmd,command" doc:"The command."`
	Entrypoint   value.Value `arg:"entrypoint" api:"Entrypoint,command" doc:"The entry point."`
	Environment  value.Value `arg:"environment,alias=env" api:"Env,env" doc:"Environment variables."`
	Labels       value.Value `arg:"labels,alias=label" api:"Labels,map" doc:"Labels."`
	User         string      `arg:"user" api:"User" doc:"The user inside the container."`
	WorkingDir   string      `arg:"working_dir,alias=workdir" api:"WorkingDir" doc:"The working folder."`
	Hostname     string      `arg:"hostname" api:"Hostname,,loose" doc:"Its host name."`
	Domain       string      `arg:"domainname" api:"Domainname" doc:"Its domain."`
	MAC          string      `arg:"mac_address" api:"MacAddress,,unchecked" doc:"Its hardware address."`
	Ports        value.Value `arg:"ports,alias=expose" api:"ExposedPorts,ports,loose" doc:"Ports or ranges to expose."`
	Volumes      value.Value `arg:"volumes,alias=volume" api:"Volumes,set,loose" doc:"Folders to make volumes of."`
	Terminal     bool        `arg:"tty" api:"Tty" doc:"Give it a terminal."`
	Interactive  bool        `arg:"stdin_open,alias=interactive" api:"OpenStdin" doc:"Keep its standard input open."`
	Offline      bool        `arg:"network_disabled" api:"NetworkDisabled" doc:"Give it no network."`
	StopSignal   string      `arg:"stop_signal" api:"StopSignal,,loose" doc:"The signal that stops it."`
	StopTimeout  value.Value `arg:"stop_timeout" api:"StopTimeout,int,loose" doc:"Seconds between that signal and the kill."`
	Health       value.Value `arg:"healthcheck" api:"Healthcheck,,loose" doc:"A health check, as the Engine API takes it."`
	Binds        value.Value `arg:"binds" api:"HostConfig.Binds,binds" doc:"Mounts, each as HOST:CONTAINER[:OPTIONS]."`
	Mounts       value.Value `arg:"mounts" api:"HostConfig.Mounts" doc:"Mounts, as the Engine API takes them."`
	Tmpfs        value.Value `arg:"tmpfs" api:"HostConfig.Tmpfs,map" doc:"Folders in memory, with their mount options."`
	VolumesFrom  value.Value `arg:"volumes_from" api:"HostConfig.VolumesFrom,list" doc:"Containers whose volumes it shares."`
	VolumeDriver string      `arg:"volume_driver" api:"HostConfig.VolumeDriver" doc:"The driver of its volumes."`
	Storage      value.Value `arg:"storage_opt" api:"HostConfig.StorageOpt,map" doc:"Options of the storage driver."`
	ReadOnly     bool        `arg:"read_only" api:"HostConfig.ReadonlyRootfs" doc:"Make its root read-only."`
	Bindings     value.Value `arg:"port_bindings,alias=publish" api:"HostConfig.PortBindings,bindings" doc:"Ports or ranges, each as [[ADDRESS:]HOST:]CONTAINER[/PROTOCOL]."`
	PublishAll   bool        `arg:"publish_all_ports,alias=publish_all" api:"HostConfig.PublishAllPorts" doc:"Publish every exposed port."`
	NetworkMode  string      `arg:"network_mode" api:"HostConfig.NetworkMode" doc:"A network's name, or host or none."`
	Links        value.Value `arg:"links" api:"HostConfig.Links,hosts" doc:"Links, each as CONTAINER:ALIAS."`
	Hosts        value.Value `arg:"extra_hosts" api:"HostConfig.ExtraHosts,hosts" doc:"Entries of its hosts file, each as NAME:ADDRESS."`
	DNS          value.Value `arg:"dns" api:"HostConfig.Dns,list" doc:"Name servers."`
	DNSOptions   value.Value `arg:"dns_opt,alias=dns_option" api:"HostConfig.DnsOptions,list" doc:"Options of the resolver."`
	DNSSearch    value.Value `arg:"dns_search" api:"HostConfig.DnsSearch,list" doc:"Domains to search."`
	Restart      value.Value `arg:"restart_policy,alias=restart" api:"HostConfig.RestartPolicy,restart" doc:"Such as always, or on-failure:5."`
	AutoRemove   bool        `arg:"auto_remove,alias=rm" api:"HostConfig.AutoRemove" doc:"Remove it when it ends."`
	Init         bool        `arg:"init" api:"HostConfig.Init" doc:"Run an init process in it."`
	Privileged   bool        `arg:"privileged" api:"HostConfig.Privileged" doc:"Give it all of root's powers."`
	CapAdd       value.Value `arg:"cap_add" api:"HostConfig.CapAdd,list" doc:"Capabilities to add."`
	CapDrop      value.Value `arg:"cap_drop" api:"HostConfig.CapDrop,list,loose" doc:"Capabilities to drop."`
	Security     value.Value `arg:"security_opt,alias=security_opts" api:"HostConfig.SecurityOpt,list,loose" doc:"Security options."`
	Groups       value.Value `arg:"group_add" api:"HostConfig.GroupAdd,list" doc:"Further groups."`
	Devices      value.Value `arg:"devices" api:"HostConfig.Devices,devices" doc:"Devices, each as HOST[:CONTAINER[:PERMISSIONS]]."`
	Sysctls      value.Value `arg:"sysctls,alias=sysctl" api:"HostConfig.Sysctls,map" doc:"Kernel settings."`
	Ulimits      value.Value `arg:"ulimits,alias=ulimit" api:"HostConfig.Ulimits,ulimits,loose" doc:"Limits, each as NAME=SOFT[:HARD]."`
	IPC          string      `arg:"ipc_mode,alias=ipc" api:"HostConfig.IpcMode,,loose" doc:"Its IPC namespace."`
	PID          string      `arg:"pid_mode" api:"HostConfig.PidMode,,loose" doc:"Its process namespace."`
	UTS          string      `arg:"uts_mode" api:"HostConfig.UTSMode,,loose" doc:"Its host name's namespace."`
	Users        string      `arg:"userns_mode,alias=user_ns_mode" api:"HostConfig.UsernsMode,,loose" doc:"Its user namespace."`
	Cgroup       string      `arg:"cgroup_parent" api:"HostConfig.CgroupParent,,loose" doc:"Its parent control group."`
	Isolation    string      `arg:"isolation" api:"HostConfig.Isolation,,loose" doc:"The isolation technology."`
	Runtime      string      `arg:"runtime" api:"HostConfig.Runtime,,loose" doc:"The runtime."`
	LogDriver    string      `arg:"log_driver" api:"HostConfig.LogConfig.Type,,loose" doc:"The logging driver."`
	LogOptions   value.Value `arg:"log_opt" api:"HostConfig.LogConfig.Config,map,loose" doc:"Its options."`
	LogConfig    value.Value `arg:"log_config" api:"HostConfig.LogConfig,,loose" doc:"Both, as Type and Config."`
	Memory       value.Value `arg:"mem_limit,alias=memory" api:"HostConfig.Memory,bytes" doc:"Its memory, such as 512m."`
	Reservation  value.Value `arg:"mem_reservation" api:"HostConfig.MemoryReservation,bytes" doc:"Its soft limit of memory."`
	Swap         value.Value `arg:"memswap_limit,alias=memory_swap" api:"HostConfig.MemorySwap,bytes,loose" doc:"Its memory and swap together, or -1."`
	Swappiness   value.Value `arg:"mem_swappiness" api:"HostConfig.MemorySwappiness,int,unchecked" doc:"From 0 to 100."`
	SharedMemory value.Value `arg:"shm_size" api:"HostConfig.ShmSize,bytes,loose" doc:"The size of /dev/shm."`
	NoOOMKill    bool        `arg:"oom_kill_disable" api:"HostConfig.OomKillDisable,,unchecked" doc:"Do not kill it when memory runs out."`
	OOMScore     value.Value `arg:"oom_score_adj" api:"HostConfig.OomScoreAdj,int" doc:"From -1000 to 1000."`
	Processes    value.Value `arg:"pids_limit" api:"HostConfig.PidsLimit,int,loose" doc:"The most processes that it may have."`
	CPUs         string      `arg:"cpuset_cpus,alias=cpuset" api:"HostConfig.CpusetCpus" doc:"The CPUs that it may use, such as 0-3."`
	Nodes        string      `arg:"cpuset_mems" api:"HostConfig.CpusetMems" doc:"The memory nodes that it may use."`
	Period       value.Value `arg:"cpu_period" api:"HostConfig.CpuPeriod,int" doc:"The scheduler's period, in microseconds."`
	Quota        value.Value `arg:"cpu_quota,alias=cpu_group" api:"HostConfig.CpuQuota,int" doc:"Its microseconds in each period."`
	Shares       value.Value `arg:"cpu_shares" api:"HostConfig.CpuShares,int" doc:"Its weight among containers."`
	NanoCPUs     value.Value `arg:"nano_cpus" api:"HostConfig.NanoCpus,int" doc:"Its CPUs, in billionths."`
	Weight       value.Value `arg:"blkio_weight" api:"HostConfig.BlkioWeight,int" doc:"Its weight for block devices."`
	Weights      value.Value `arg:"blkio_weight_device" api:"HostConfig.BlkioWeightDevice,weights" doc:"Weights, each as DEVICE:WEIGHT."`
	ReadBytes    value.Value `arg:"device_read_bps" api:"HostConfig.BlkioDeviceReadBps,rates" doc:"Bytes read in a second, each as DEVICE:RATE."`
	WriteBytes   value.Value `arg:"device_write_bps" api:"HostConfig.BlkioDeviceWriteBps,rates" doc:"Bytes written in a second, each as DEVICE:RATE."`
	Reads        value.Value `arg:"device_read_iops" api:"HostConfig.BlkioDeviceReadIOps,rates" doc:"Reads in a second, each as DEVICE:RATE."`
	Writes       value.Value `arg:"device_write_iops" api:"HostConfig.BlkioDeviceWriteIOps,rates" doc:"Writes in a second, each as DEVICE:RATE."`
	Networks     value.Value `arg:"networks" doc:"Its networks, each a name or a mapping to aliases, links, ipv4_address, ipv6_address and link_local_ips."`
	_            struct{}    `arg:"detach,inert"`
	_            struct{}    `arg:"lxc_conf,unsupported"`
	_            struct{}    `arg:"host_config,unsupported"`
	_            struct{}    `arg:"skip_translate,inert"`
	_            struct{}    `arg:"ignore_collisions,inert"`
	_            struct{}    `arg:"validate_ip_addrs,inert"`
	_            struct{}    `arg:"client_timeout,inert"`
}

// spec is a container as the daemon is asked for it.
type spec struct {
	fields   []field
	body     *value.Dict
	networks *value.Dict // the settings of each endpoint; nil leaves networks to the daemon
}

func (a *specArgs) spec() (*spec, error) {
	if a.Image == "" {
		return nil, errors.New("The 'image' argument is required")
	}
	fields := fieldsOf(a)
	body, err := translate(fields)
	if err != nil {
		return nil, err
	}
	for port := range body.Child("HostConfig").Dict("PortBindings").Named() {
		body.Child("ExposedPorts").Child(port)
	}
	networks, err := endpoints(a.Networks)
	return &spec{fields, body, networks}, err
}

type endpointArgs struct {
	Aliases   value.Value `arg:"aliases" api:"Aliases,list,loose" doc:"Its further names in the network."`
	Links     value.Value `arg:"links" api:"Links,hosts" doc:"Links, each as CONTAINER:ALIAS."`
	IPv4      string      `arg:"ipv4_address" api:"IPAMConfig.IPv4Address" doc:"Its IPv4 address."`
	IPv6      string      `arg:"ipv6_address" api:"IPAMConfig.IPv6Address" doc:"Its IPv6 address."`
	LinkLocal value.Value `arg:"link_local_ips" api:"IPAMConfig.LinkLocalIPs,list" doc:"Its link-local addresses."`
}

func endpoints(given value.Value) (networks *value.Dict, err error) {
	if !value.IsNone(given) {
		networks = value.NewDict()
	}
	for _, item := range items(given) {
		mapping, isMapping := item.(*value.Dict)
		if !isMapping {
			networks.Child(value.Text(item))
		}
		for name, listed := range mapping.Named() {
			keywords, listErr := module.AsDict(listed)
			settings, bindErr := module.BindAs[endpointArgs]("the network "+name, keywords)
			endpoint, err := translate(fieldsOf(&settings))
			if err = cmp.Or(listErr, bindErr, err); err != nil {
				return nil, err
			}
			networks.Set(name, endpoint)
		}
	}
	return networks, nil
}
