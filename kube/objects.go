package kube

import (
	"context"
	"fmt"
	"reflect"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	apiruntime "k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Items fills list, and returns its items.
func (c *Client) Items(ctx context.Context, list client.ObjectList, opts ...client.ListOption) ([]client.Object, error) {
	if err := c.List(ctx, list, opts...); err != nil {
		return nil, err
	}
	var items []client.Object
	err := meta.EachListItem(list, func(item apiruntime.Object) error {
		items = append(items, item.(client.Object))
		return nil
	})
	return items, err
}

// NewList returns an empty list of a kind, typed if the scheme knows it.
func (c *Client) NewList(kind schema.GroupVersionKind) client.ObjectList {
	if list, err := c.Scheme().New(kind.GroupVersion().WithKind(kind.Kind + "List")); err == nil {
		return list.(client.ObjectList)
	}
	return NewUntypedList(kind)
}

// NewUntypedList returns an empty list of a kind, whose items are unstructured.
func NewUntypedList(kind schema.GroupVersionKind) client.ObjectList {
	list := &unstructured.UnstructuredList{}
	list.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Kind + "List"))
	return list
}

// Describe is an object's kind and name.
func Describe(obj client.Object) string {
	kind := obj.GetObjectKind().GroupVersionKind().Kind
	if kind == "" {
		kind = reflect.TypeOf(obj).Elem().Name()
	}
	return strings.TrimSpace(fmt.Sprintf("%s %s", kind, obj.GetName()))
}
