// Package topology reads a StorageClass's allowedTopologies.
package topology

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// Allows reports whether a node meets a whole term. As in the scheduler, no terms allow every node and an empty term none.
func Allows(terms []corev1.TopologySelectorTerm, node labels.Set) bool {
	unmet := func(r corev1.TopologySelectorLabelRequirement) bool {
		return !node.Has(r.Key) || !slices.Contains(r.Values, node[r.Key])
	}
	return len(terms) == 0 || slices.ContainsFunc(terms, func(t corev1.TopologySelectorTerm) bool {
		return len(t.MatchLabelExpressions) > 0 && !slices.ContainsFunc(t.MatchLabelExpressions, unmet)
	})
}
