package suites

import (
	"strconv"

	storagev1 "k8s.io/api/storage/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/plimsoll/plimsoll/fixtures/pvc"
	"github.com/plimsoll/plimsoll/fixtures/storageclass"
)

// createDefaultClass creates a default class with no provisioner behind it, and
// returns once new claims get it. The check must list feature.DefaultClass.
func createDefaultClass(t *T, name string) *storagev1.StorageClass {
	class := storageclass.New(t, storageclass.WithProvisioner(storageclass.AbsentProvisioner))
	class.Name = name
	class.Annotations = map[string]string{"storageclass.kubernetes.io/is-default-class": "true"}
	t.Create(class)
	awaitDefault(t, name)
	return class
}

// awaitNoDefaultClass waits until admission and the volume controller have forgotten any earlier check's default class.
func awaitNoDefaultClass(t *T) {
	awaitDefault(t, "")
	storageclass.Sync(t)
}

func awaitDefault(t *T, class string) {
	t.Poll("a claim that leaves its class out to be given "+strconv.Quote(class), func() (string, bool) {
		trial := pvc.New(t, "", pvc.WithoutClass)
		t.Must(t.TryCreate(trial, client.DryRunAll), "try out a claim")
		return strconv.Quote(pvc.ClassName(trial)), pvc.ClassName(trial) == class
	})
}

// awaitLaterSecond waits until a new object would be younger than obj by the API server's clock, which keeps whole seconds.
func awaitLaterSecond(t *T, obj client.Object) {
	t.Poll("the API server's clock to move on", func() (string, bool) {
		trial := storageclass.New(t, storageclass.WithProvisioner(storageclass.NoProvisioner))
		t.Must(t.TryCreate(trial, client.DryRunAll), "try out a class")
		return trial.CreationTimestamp.String(), trial.CreationTimestamp.After(obj.GetCreationTimestamp().Time)
	})
}
