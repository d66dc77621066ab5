package vmware

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/vmware/govmomi/object"
	"github.com/vmware/govmomi/property"
	"github.com/vmware/govmomi/view"
	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/types"
)

type reference = types.ManagedObjectReference

// retrieve reads properties of every object of a kind, such as "Datastore", at any depth within another.
func retrieve[T any](ctx context.Context, v *vcenter, within reference, kind string, wanted ...string) (objects []T, err error) {
	container, err := view.NewManager(v.client).CreateContainerView(ctx, within, []string{kind}, true)
	if err != nil {
		return nil, err
	}
	defer container.Destroy(ctx) //nolint:errcheck // it also ends with the session
	err = container.Retrieve(ctx, []string{kind}, wanted, &objects)
	return objects, err
}

func properties[T any](ctx context.Context, v *vcenter, of reference, names ...string) (T, error) {
	var found T
	err := property.DefaultCollector(v.client).RetrieveOne(ctx, of, names, &found)
	return found, err
}

func (v *vcenter) root() reference { return v.client.ServiceContent.RootFolder }

// plainName undoes vCenter's escapes of "/", "\" and "%".
func plainName(name string) string {
	if plain, err := url.PathUnescape(name); err == nil {
		return plain
	}
	return name
}

// named is an object of the inventory.
type named struct {
	name string
	ref  reference
}

func (v *vcenter) all(ctx context.Context, within reference, kind string) ([]named, error) {
	contents, err := retrieve[types.ObjectContent](ctx, v, within, kind, "name")
	var objects []named
	for _, content := range contents {
		for _, p := range content.PropSet {
			objects = append(objects, named{plainName(fmt.Sprint(p.Val)), content.Obj})
		}
	}
	return objects, err
}

func (v *vcenter) names(ctx context.Context, within reference, kind string) ([]string, error) {
	objects, err := v.all(ctx, within, kind)
	names := make([]string, len(objects))
	for i, o := range objects {
		names[i] = o.name
	}
	return names, err
}

func notFound(kind, name string) error { return fmt.Errorf("vCenter has no %s named '%s'", kind, name) }

// find returns the one object of a kind that has the name. Names are compared whole, never as patterns.
func (v *vcenter) find(ctx context.Context, within reference, kind, name string) (reference, error) {
	objects, err := v.all(ctx, within, kind)
	objects = slices.DeleteFunc(objects, func(o named) bool { return o.name != name })
	switch {
	case err != nil:
		return reference{}, err
	case len(objects) == 0:
		return reference{}, notFound(kind, name)
	case len(objects) > 1:
		return reference{}, fmt.Errorf("vCenter has %d of the kind %s named '%s': name the datacenter or the cluster too", len(objects), kind, name)
	}
	return objects[0].ref, nil
}

// findFolder follows a path such as prod/web. Its first folder may be at any depth.
func (v *vcenter) findFolder(ctx context.Context, within reference, path string) (folder reference, err error) {
	folder = within
	for i, name := range strings.FieldsFunc(path, func(r rune) bool { return r == '/' }) {
		child, err := object.NewSearchIndex(v.client).FindChild(ctx, folder, name)
		switch {
		case err != nil:
			return folder, err
		case child != nil:
			folder = child.Reference()
		case i > 0:
			return folder, notFound("Folder", path)
		default:
			if folder, err = v.find(ctx, folder, "Folder", name); err != nil {
				return folder, err
			}
		}
	}
	return folder, nil
}

// findDatastore also takes a datastore cluster, of which it picks the member with the most room.
func (v *vcenter) findDatastore(ctx context.Context, within reference, name string) (named, error) {
	datastore, err := v.find(ctx, within, "Datastore", name)
	if err == nil {
		return named{name, datastore}, nil
	}
	cluster, clusterErr := v.find(ctx, within, "StoragePod", name)
	if clusterErr != nil {
		return named{}, err
	}
	members, err := retrieve[mo.Datastore](ctx, v, cluster, "Datastore", "summary")
	members = slices.DeleteFunc(members, func(d mo.Datastore) bool { return !d.Summary.Accessible })
	if err != nil || len(members) == 0 {
		return named{}, cmp.Or(err, fmt.Errorf("the datastore cluster '%s' has no datastore that can be reached", name))
	}
	best := slices.MaxFunc(members, func(a, b mo.Datastore) int { return cmp.Compare(a.Summary.FreeSpace, b.Summary.FreeSpace) })
	return named{best.Summary.Name, best.Self}, nil
}
