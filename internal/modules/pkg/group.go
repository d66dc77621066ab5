package pkg

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/pkg/manager"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

func (s system) group(ctx context.Context, name string, o manager.Options) (manager.Group, error) {
	grouper, err := ability[manager.Grouper](s, "install groups")
	if err = errors.Join(err, manager.CheckName(name)); err != nil {
		return manager.Group{}, err
	}
	return grouper.Group(ctx, name, o)
}

func groupInfo(ctx context.Context, s system, a commonArgs) (*value.Dict, error) {
	group, err := s.group(ctx, a.Name, a.Options)
	return value.DictOf("group", a.Name, "mandatory", group.Mandatory, "default", group.Default, "optional", group.Optional), err
}

type groupArgs struct {
	commonArgs
	Skip    []string `arg:"skip" doc:"Default packages of the group to leave out."`
	Include []string `arg:"include" doc:"Optional packages to install too."`
}

func planGroup(ctx context.Context, s system, a groupArgs) (module.Plan, error) {
	group, err := s.group(ctx, a.Name, a.Options)
	if err != nil {
		return module.Plan{}, err
	}
	if skipped := slices.DeleteFunc(slices.Clone(a.Skip), func(name string) bool { return !slices.Contains(group.Mandatory, name) }); len(skipped) > 0 {
		return module.Plan{}, errors.New("The following mandatory packages cannot be skipped: " + strings.Join(skipped, ", "))
	}
	installed, err := s.installed(ctx)
	isInstalled := func(name string) bool { return installed[name] != nil }
	missing := slices.DeleteFunc(slices.Concat(group.Mandatory, group.Default, a.Include), func(name string) bool {
		return isInstalled(name) || slices.Contains(a.Skip, name)
	})
	if err != nil || len(missing) == 0 {
		return module.Unchanged("Group '%s' is already installed", a.Name), err
	}
	plan := module.Plan{Pending: fmt.Sprintf("Group '%s' will be installed", a.Name), Comment: fmt.Sprintf("Group '%s' was installed", a.Name)}
	if slices.ContainsFunc(slices.Concat(group.Mandatory, group.Default, group.Optional), isInstalled) {
		plan.Pending = fmt.Sprintf("Group '%s' is partially installed and will be updated", a.Name)
		plan.Comment = fmt.Sprintf("Group '%s' was updated", a.Name)
	}
	plan.Do(func(ctx context.Context, w *host.Writer, out *module.Outcome) error {
		changes, err := s.installPackages(ctx, w, anyVersionOf(missing), a.commonArgs)
		out.Changes.Update(changes)
		if failed := slices.DeleteFunc(missing, changes.Has); err == nil && len(failed) > 0 {
			err = errors.New("Failed to install the following packages: " + strings.Join(failed, ", "))
		}
		return err
	})
	return plan, nil
}

func groupDiff(ctx context.Context, s system, a commonArgs) (*value.Dict, error) {
	group, groupErr := s.group(ctx, a.Name, a.Options)
	installed, err := s.installed(ctx)
	part := func(members []string) *value.Dict {
		var present, absent []string
		for _, name := range members {
			if installed[name] != nil {
				present = append(present, name)
			} else {
				absent = append(absent, name)
			}
		}
		return value.DictOf("installed", present, "not installed", absent)
	}
	return value.DictOf("mandatory", part(group.Mandatory), "optional", part(group.Optional), "default", part(group.Default), "conditional", part(nil)),
		cmp.Or(groupErr, err)
}

func installGroup(ctx context.Context, s system, w *host.Writer, a groupArgs) (*value.Dict, error) {
	plan, err := planGroup(ctx, s, a)
	if err != nil {
		return nil, err
	}
	return tool.CarryOut(ctx, w, plan)
}
