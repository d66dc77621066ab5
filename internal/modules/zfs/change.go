package zfs

import (
	"context"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

type propertiesArg struct {
	Properties *value.Dict `arg:"properties" doc:"Its properties."`
}

type parentArg struct {
	CreateParent bool `arg:"create_parent" doc:"Create its missing parents."`
}

type volumeOptions struct {
	Size   string `arg:"volume_size" doc:"A volume's size, such as 10G."`
	Sparse bool   `arg:"sparse" doc:"Reserve no space for the volume."`
}

type createArgs struct {
	nameArg
	parentArg
	propertiesArg
	volumeOptions
}

func create(ctx context.Context, _ *module.Env, w *host.Writer, a createArgs) (*value.Dict, error) {
	line := append(tool.Line{"create"}, assignments("-o", a.Properties)...)
	line.Flag("-p", a.CreateParent)
	line.Flag("-s", a.Sparse && a.Size != "")
	line.Pair("-V", a.Size)
	return tell(ctx, w, "created", line, a.Name)
}

type cloneArgs struct {
	Snapshot string `arg:"name_a,required" doc:"The snapshot."`
	Name     string `arg:"name_b,required" doc:"The new dataset."`
	parentArg
	propertiesArg
}

func clone(ctx context.Context, _ *module.Env, w *host.Writer, a cloneArgs) (*value.Dict, error) {
	line := append(tool.Line{"clone"}, assignments("-o", a.Properties)...)
	line.Flag("-p", a.CreateParent)
	return tell(ctx, w, "cloned", line, a.Snapshot, a.Name)
}

type snapshotArgs struct {
	Snapshots []string `arg:"*snapshot" doc:"The snapshots, each as DATASET@NAME."`
	recursiveArg
	propertiesArg
}

func snapshot(ctx context.Context, _ *module.Env, w *host.Writer, a snapshotArgs) (*value.Dict, error) {
	line := append(tool.Line{"snapshot"}, assignments("-o", a.Properties)...)
	line.Flag("-r", a.Recursive)
	return tell(ctx, w, "snapshotted", line, a.Snapshots...)
}

type setArgs struct {
	Datasets   []string    `arg:"*dataset" doc:"The datasets."`
	Properties *value.Dict `arg:"**kwargs" doc:"The properties."`
}

func set(ctx context.Context, _ *module.Env, w *host.Writer, a setArgs) (*value.Dict, error) {
	return tell(ctx, w, "set", tool.Line{"set"}, append(assignments("", a.Properties), a.Datasets...)...)
}

type datasetArgs struct {
	nameArg
	Force bool `arg:"force" doc:"Unmount it even if it is in use."`
	recursiveArg
	Dependents bool `arg:"recursive_all" doc:"Include its descendants and their clones."`
}

func onDataset(verb, done string) func(context.Context, *module.Env, *host.Writer, datasetArgs) (*value.Dict, error) {
	return func(ctx context.Context, _ *module.Env, w *host.Writer, a datasetArgs) (*value.Dict, error) {
		line := tool.Line{verb}
		line.Flag("-f", a.Force)
		line.Flag("-r", a.Recursive)
		line.Flag("-R", a.Dependents)
		if verb == "unmount" && (a.Name == "" || a.Name == "-a") {
			return tell(ctx, w, done, append(line, "-a"))
		}
		return tell(ctx, w, done, line, a.Name)
	}
}

type mountArgs struct {
	Name    string `arg:"name" doc:"The file system. By default, all."`
	Overlay bool   `arg:"overlay" doc:"Mount it over a folder that is not empty."`
	Options string `arg:"options" doc:"Mount options, separated by commas."`
}

func mount(ctx context.Context, _ *module.Env, w *host.Writer, a mountArgs) (*value.Dict, error) {
	line := tool.Line{"mount"}
	line.Flag("-O", a.Overlay)
	line.Pair("-o", a.Options)
	if a.Name == "" || a.Name == "-a" {
		return tell(ctx, w, "mounted", append(line, "-a"))
	}
	return tell(ctx, w, "mounted", line, a.Name)
}

type renameArgs struct {
	nameArg
	NewName string `arg:"new_name,required" doc:"Its new name."`
	Force   bool   `arg:"force" doc:"Unmount it even if it is in use."`
	parentArg
	recursiveArg
}

func rename(ctx context.Context, _ *module.Env, w *host.Writer, a renameArgs) (*value.Dict, error) {
	line := tool.Line{"rename"}
	isSnapshot := strings.Contains(a.Name, "@")
	line.Flag("-f", a.Force && !isSnapshot)
	line.Flag("-p", a.CreateParent && !isSnapshot)
	line.Flag("-r", a.Recursive && isSnapshot)
	return tell(ctx, w, "renamed", line, a.Name, a.NewName)
}

type inheritArgs struct {
	Property string `arg:"prop,required" doc:"The property."`
	nameArg
	recursiveArg
	Revert bool `arg:"revert" doc:"Take the received value, if there is one."`
}

func inherit(ctx context.Context, _ *module.Env, w *host.Writer, a inheritArgs) (*value.Dict, error) {
	line := tool.Line{"inherit"}
	line.Flag("-r", a.Recursive)
	line.Flag("-S", a.Revert)
	return tell(ctx, w, "inherited", line, a.Property, a.Name)
}

type bookmarkArgs struct {
	Snapshot string `arg:"snapshot,required" doc:"The snapshot."`
	Name     string `arg:"name,required,alias=bookmark" doc:"The bookmark, as DATASET#NAME."`
}

func bookmark(ctx context.Context, _ *module.Env, w *host.Writer, a bookmarkArgs) (*value.Dict, error) {
	return tell(ctx, w, "bookmarked", tool.Line{"bookmark"}, a.Snapshot, a.Name)
}

type holdArgs struct {
	Tag       string   `arg:"tag,required" doc:"The hold."`
	Snapshots []string `arg:"*snapshot" doc:"The snapshots."`
	recursiveArg
}

func onHold(verb, done string) func(context.Context, *module.Env, *host.Writer, holdArgs) (*value.Dict, error) {
	return func(ctx context.Context, _ *module.Env, w *host.Writer, a holdArgs) (*value.Dict, error) {
		line := tool.Line{verb}
		line.Flag("-r", a.Recursive)
		return tell(ctx, w, done, line, append([]string{a.Tag}, a.Snapshots...)...)
	}
}
