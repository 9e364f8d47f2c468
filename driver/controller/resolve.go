package controller

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/plimsoll/plimsoll/driver/api/v1alpha1"
	"github.com/plimsoll/plimsoll/driver/params"
)

// resolve turns a class's choices into groups. Both the result and the error are independent of the order of existing,
// so that a pass with nothing new writes nothing.
func resolve(choices []v1alpha1.GroupChoice, existing []v1alpha1.LVMVolumeGroup) ([]params.Group, error) {
	byName := make(map[string]*v1alpha1.LVMVolumeGroup, len(existing))
	for i := range existing {
		byName[existing[i].Name] = &existing[i]
	}
	pools, err := choose(choices, byName)
	problems := []error{err}

	var groups []params.Group
	onNode := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(pools)) {
		spec, pool := byName[name].Spec, pools[name]
		if pool != "" && !slices.ContainsFunc(spec.ThinPools, func(p v1alpha1.ThinPool) bool { return p.Name == pool }) {
			problems = append(problems, fmt.Errorf("LVMVolumeGroup %q has no thin pool %q", name, pool))
		}
		if other, taken := onNode[spec.Local.NodeName]; taken {
			problems = append(problems, fmt.Errorf("LVMVolumeGroups %q and %q are on the same node, %q", other, name, spec.Local.NodeName))
		}
		onNode[spec.Local.NodeName] = name
		groups = append(groups, params.Group{Name: name, Pool: pool})
	}
	if err := errors.Join(problems...); err != nil {
		return nil, err
	}
	return groups, nil
}

// choose gives each chosen group's pool, by the group's name.
func choose(choices []v1alpha1.GroupChoice, groups map[string]*v1alpha1.LVMVolumeGroup) (map[string]string, error) {
	var problems []error
	pools := map[string]string{}
	for i, choice := range choices {
		names, err := matching(choice, groups)
		if err != nil {
			problems = append(problems, fmt.Errorf("lvmVolumeGroups[%d]: %w", i, err))
		}
		pool := ""
		if choice.Thin != nil {
			pool = choice.Thin.PoolName
		}
		for _, name := range names {
			if other, chosen := pools[name]; chosen && other != pool {
				problems = append(problems, fmt.Errorf("LVMVolumeGroup %q is chosen with two thin pools, %q and %q", name, other, pool))
				continue
			}
			pools[name] = pool
		}
	}
	return pools, errors.Join(problems...)
}

func matching(choice v1alpha1.GroupChoice, groups map[string]*v1alpha1.LVMVolumeGroup) ([]string, error) {
	if choice.LabelSelector == nil {
		if groups[choice.Name] == nil {
			return nil, fmt.Errorf("LVMVolumeGroup %q does not exist", choice.Name)
		}
		return []string{choice.Name}, nil
	}
	standard := metav1.LabelSelector{MatchLabels: choice.LabelSelector.MatchLabels}
	for _, e := range choice.LabelSelector.MatchExpressions {
		standard.MatchExpressions = append(standard.MatchExpressions, metav1.LabelSelectorRequirement(e))
	}
	selector, err := metav1.LabelSelectorAsSelector(&standard)
	if err != nil {
		return nil, fmt.Errorf("invalid labelSelector: %w", err)
	}
	var names []string
	for name, group := range groups {
		if selector.Matches(labels.Set(group.Labels)) {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return nil, fmt.Errorf("labelSelector %q matches no LVMVolumeGroup", selector)
	}
	slices.Sort(names)
	return names, nil
}
