package lvm

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/plimsoll/plimsoll/driver/api/v1alpha1"
	"github.com/plimsoll/plimsoll/driver/params"
	"github.com/plimsoll/plimsoll/fixtures"
)

func readyCondition(t *T, conditions []metav1.Condition) *metav1.Condition {
	ready := meta.FindStatusCondition(conditions, v1alpha1.ConditionReady)
	t.Expect(ready != nil, "a Ready condition", "%v", conditions)
	return ready
}

func expectReadiness(t *T, conditions []metav1.Condition, status metav1.ConditionStatus, reason string) {
	ready := readyCondition(t, conditions)
	fixtures.Equal(t, "Ready's status", ready.Status, status)
	fixtures.Equal(t, "Ready's reason", ready.Reason, reason)
}

func lscStatusChecks() []Check {
	return []Check{{
		ID:          "lsc-status-first-pass",
		Description: "A class has no condition before the first pass, never an Unknown one, and then Ready alone, True for its generation.",
		Run: func(t *T) {
			history := fixtures.Record[*v1alpha1.LocalStorageClass](t)
			class := createLocalClass(t, inGroups(createPendingGroup(t)))

			history.First(t, class.Name, "to be Created", func(c *v1alpha1.LocalStorageClass) bool { return c.Status.Phase == v1alpha1.ClassCreated })
			changes := history.Of(class.Name)
			fixtures.Equal(t, "the number of conditions at first", len(changes[0].Object.Status.Conditions), 0)
			for _, change := range changes {
				conditions := change.Object.Status.Conditions
				t.Expect(!meta.IsStatusConditionPresentAndEqual(conditions, v1alpha1.ConditionReady, metav1.ConditionUnknown), "Ready never to be Unknown", "%v", conditions)
			}
			fixtures.Equal(t, "the number of conditions", len(class.Status.Conditions), 1)
			expectReadiness(t, class.Status.Conditions, metav1.ConditionTrue, "Reconciled")
			fixtures.Equal(t, "Ready's generation", class.Status.Conditions[0].ObservedGeneration, class.Generation)
		},
	}, {
		ID:          "lsc-status-transition-time",
		Description: "Ready's lastTransitionTime stays through a change that keeps the class ready, and moves when the status flips.",
		Run: func(t *T) {
			group := createPendingGroup(t)
			class := createLocalClass(t, inGroups(group))
			// The time holds whole seconds, so one from just now would hide a move.
			past := time.Now().Add(-time.Hour).Unix()
			readyCondition(t, class.Status.Conditions).LastTransitionTime = metav1.Unix(past, 0)
			t.Must(t.Client.Status().Update(t.Ctx, class), "put the time back")

			editLocalClass(t, class, withCleanup(params.Discard))
			fixtures.Equal(t, "the time after an edit", readyCondition(t, class.Status.Conditions).LastTransitionTime.Unix(), past)

			t.DeleteAndWait(group)
			awaitClassFailed(t, class, "does not exist")
			moved := readyCondition(t, class.Status.Conditions).LastTransitionTime
			t.Expect(moved.Unix() > past, "the time to move when Ready flips", "%v", moved)
		},
	}, {
		ID:          "lsc-status-deleting",
		Description: "A class that is being deleted is not Ready, with the reason Deleting.",
		Run: func(t *T) {
			history := fixtures.Record[*v1alpha1.LocalStorageClass](t)
			class := createLocalClass(t, inGroups(createPendingGroup(t)))

			t.Delete(class)

			expectReadiness(t, history.Deleted(t, class.Name).Object.Status.Conditions, metav1.ConditionFalse, "Deleting")
		},
	}, {
		ID:          "lsc-columns",
		Description: "kubectl get lsc shows the columns Phase, Ready and Age, and lvg is a short name too.",
		Run: func(t *T) {
			class := createLocalClass(t, inGroups(createPendingGroup(t)))

			var table metav1.Table
			request := t.Client.Core.Discovery().RESTClient().Get().AbsPath("apis", v1alpha1.GroupVersion.String(), "localstorageclasses", class.Name)
			body, err := request.SetHeader("Accept", "application/json;as=Table;g=meta.k8s.io;v=v1").DoRaw(t.Ctx)
			t.Must(err, "read the class as a table")
			t.Must(json.Unmarshal(body, &table), "decode the table")
			var cells []string
			for i, column := range table.ColumnDefinitions {
				cells = append(cells, fmt.Sprint(column.Name, "=", table.Rows[0].Cells[i]))
			}
			t.Contains("the row", fmt.Sprint(cells), "Phase=Created Ready=True Age=")

			served, err := t.Client.Core.Discovery().ServerResourcesForGroupVersion(v1alpha1.GroupVersion.String())
			t.Must(err, "discover the resources")
			var short []string
			for _, resource := range served.APIResources {
				short = append(short, resource.ShortNames...)
			}
			slices.Sort(short)
			fixtures.Equal(t, "the short names", fmt.Sprint(short), "[lsc lvg]")
		},
	}}
}
