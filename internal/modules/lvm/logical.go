package lvm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

type logicalArgs struct {
	Name       string      `arg:"name,required,alias=lvname" doc:"The volume."`
	Group      string      `arg:"vgname,required" doc:"Its group; for a thin volume, GROUP/POOL."`
	Size       string      `arg:"size" doc:"Its size, in megabytes or with a unit, such as 10G."`
	Extents    string      `arg:"extents" doc:"Its size in extents, or a share such as 100%FREE."`
	Snapshot   string      `arg:"snapshot" doc:"For the function, the volume to take a snapshot of. For the state, the snapshot to take of name."`
	Devices    string      `arg:"pv" doc:"The physical volume to put it on."`
	ThinVolume bool        `arg:"thinvolume" doc:"Make a thin volume."`
	ThinPool   bool        `arg:"thinpool" doc:"Make a pool for thin volumes."`
	Force      bool        `arg:"force" doc:"Allow shrinking, and answer LVM's questions with yes."`
	ResizeFS   bool        `arg:"resizefs" doc:"Resize the file system too."`
	Options    *value.Dict `arg:"**kwargs" doc:"Long options of lvcreate."`
}

func (a logicalArgs) path() string {
	group, _, _ := strings.Cut(a.Group, "/")
	return "/dev/" + group + "/" + a.Name
}

func (a logicalArgs) sizeOption() []string {
	if a.Size != "" {
		return []string{"-L", a.Size}
	}
	return []string{"-l", a.Extents}
}

func (a logicalArgs) createCommand() ([]string, error) {
	extra, err := options(a.Options, "activate chunksize contiguous discards stripes stripesize minor persistent mirrors monitor "+
		"permission poolmetadatasize readahead regionsize type virtualsize zero", "nosync noudevsync ignoremonitoring thin")
	shape := append([]string{"-n", a.Name}, a.sizeOption()...)
	switch {
	case a.Size == "" && a.Extents == "":
		return nil, errors.New("Either size or extents must be specified")
	case a.ThinVolume && (a.ThinPool || a.Size == ""):
		return nil, errors.New("thinvolume needs size, and excludes thinpool")
	case a.ThinVolume:
		shape = []string{"--thin", "-n", a.Name, "-V", a.Size}
	case a.ThinPool:
		shape[0] = "--thinpool"
	}
	place := a.Group
	if a.Snapshot != "" {
		shape = append(shape, "--snapshot")
		place = a.Group + "/" + a.Snapshot
	}
	return slices.Concat([]string{"lvcreate", answer(a.Force)}, shape, extra, []string{"--", place}, strings.Fields(a.Devices)), err
}

// planNamed is the state, in which Salt gives name and snapshot each other's meaning.
func planNamed(ctx context.Context, env *module.Env, a logicalArgs) (module.Plan, error) {
	if a.Snapshot != "" {
		a.Name, a.Snapshot = a.Snapshot, a.Name
	}
	return planLogical(ctx, env, a)
}

func planLogical(ctx context.Context, env *module.Env, a logicalArgs) (module.Plan, error) {
	if a.Size != "" && a.Extents != "" {
		return module.Plan{}, errors.New("Only one of extents or size can be specified.")
	}
	describe := func() (*value.Dict, error) { return displayLogical(ctx, env, logicalQuery{Name: a.path()}) }
	found, err := describe()
	if err != nil {
		return module.Plan{}, err
	}
	if found.Len() > 0 {
		return a.planResize(first(found), describe)
	}
	create, err := a.createCommand()
	return module.Plan{
		Pending: "Logical Volume " + a.Name + " is set to be created",
		Comment: "Created Logical Volume " + a.Name,
		Steps:   []module.Step{reported("created", create, `Logical volume "`+a.Name+`" created.`, describe)},
	}, err
}

func (a logicalArgs) planResize(volume *value.Dict, describe func() (*value.Dict, error)) (module.Plan, error) {
	if strings.Contains(a.Extents, "%") {
		return module.Unchanged("Logical Volume %s already present, %s won't be resized.", a.Name, a.Extents), nil
	}
	growth, err := a.growth(volume)
	if err != nil || growth == 0 {
		return module.Unchanged("Logical Volume %s already present", a.Name), err
	}
	if growth < 0 && !a.Force {
		return module.Plan{}, errors.New("To reduce a Logical Volume option 'force' must be True.")
	}
	resize := append([]string{"lvresize", "-qq"}, a.sizeOption()...)
	if a.Force {
		resize[1] = "--force"
	}
	if a.ResizeFS {
		resize = append(resize, "--resizefs")
	}
	return module.Plan{
		Pending: "Logical Volume " + a.Name + " is set to be resized",
		Comment: "Resized Logical Volume " + a.Name,
		Steps:   []module.Step{reported("resized", append(resize, a.path()), `Logical volume "`+a.path()+`" successfully resized.`, describe)},
	}, nil
}

// growth is how many extents the volume lacks. LVM rounds a size up to whole extents.
func (a logicalArgs) growth(volume *value.Dict) (float64, error) {
	if a.Size == "" && a.Extents == "" {
		return 0, nil
	}
	have, extentsErr := strconv.ParseFloat(volume.Text("Current Logical Extents Associated"), 64)
	haveSectors, sizeErr := strconv.ParseFloat(volume.Text("Logical Volume Size"), 64)
	if err := cmp.Or(extentsErr, sizeErr); err != nil {
		return 0, fmt.Errorf("cannot read the size of %s: %w", a.path(), err)
	}
	if a.Size != "" {
		wanted, err := sectors(a.Size)
		return math.Ceil(wanted/(haveSectors/have)) - have, err
	}
	wanted, err := strconv.ParseUint(a.Extents, 10, 64)
	if err != nil {
		return 0, fmt.Errorf("Extents %s is invalid.", a.Extents)
	}
	return float64(wanted) - have, nil
}

// sectors reads a size, in units of 512 bytes. It refuses a sign, with which every run would resize.
func sectors(size string) (float64, error) {
	text := strings.ToLower(size)
	unit := strings.TrimLeft(text, "0123456789.")
	number, err := strconv.ParseFloat(strings.TrimSuffix(text, unit), 64)
	if len(unit) == 2 {
		unit = strings.TrimSuffix(unit, "b")
	}
	factor := map[string]float64{"s": 1, "k": 1 << 1, "": 1 << 11, "m": 1 << 11, "g": 1 << 21, "t": 1 << 31, "p": 1 << 41}[unit]
	if err != nil || factor == 0 {
		return 0, fmt.Errorf("Size %s is invalid.", size)
	}
	return number * factor, nil
}
