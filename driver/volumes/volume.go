//go:build linux

package volumes

import (
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/plimsoll/plimsoll/driver/filesystem"
	"github.com/plimsoll/plimsoll/driver/lvm"
	"github.com/plimsoll/plimsoll/driver/naming"
	"github.com/plimsoll/plimsoll/driver/params"
)

// kind is empty for a logical volume that is neither: a pool, or one that somebody else made.
type kind string

const (
	kindVolume   kind = "volume"
	kindSnapshot kind = "snapshot"
)

type state string

const (
	stateWhole state = ""
	// statePartial is a copy that is not finished.
	statePartial  state = "partial"
	stateDeleting state = "deleting"
)

// The contents of a volume that are not a filesystem. Only a blank volume is ever formatted.
const (
	blank filesystem.Type = "blank"
	raw   filesystem.Type = "raw"
)

// record is what is kept in a logical volume's tags.
type record struct {
	kind       kind
	state      state
	content    filesystem.Type
	class      string
	cleanup    params.Cleanup
	contiguous bool
	// source is the id of what it was made from.
	source string
	// taken is a snapshot's time, in Unix nanoseconds.
	taken int64
	// passes counts the random passes that are synced.
	passes int64
	// owned is how many bytes a thin volume alone had when those passes began.
	owned int64
	// growing is set from a clean check of an unmounted ext4 until it has grown.
	growing bool
	// provisional is set from creation until the volume is staged, or is known to have a PersistentVolume.
	provisional bool
}

// volume is a logical volume.
type volume struct {
	lvm.Volume
	record
	// vanished means that somebody else removed it. It keeps its extents until it is deleted, as it may be mounted.
	vanished bool
	// swapping means that its name may belong to other extents by now. Reading the metadata settles that.
	swapping bool
}

// Info describes a volume or a snapshot.
type Info struct {
	ID   string
	Size int64
	// Source is the id of what it was made from.
	Source string
	// Taken is set for a snapshot.
	Taken time.Time
}

func (g *group) info(v volume) Info {
	return Info{g.name + "/" + v.Name, v.Size, v.source, time.Unix(0, v.taken)}
}

func parseID(id string) (group, name string, ok bool) {
	group, name, _ = strings.Cut(id, "/")
	return group, name, group != "" && name != ""
}

// unwanted reports whether it is half made, half wiped or left over from a move.
func (v volume) unwanted() bool { return v.state != stateWhole || v.leftover() }

func (v volume) usable(k kind) error {
	switch {
	case v.vanished:
		return fmt.Errorf("logical volume %s has vanished from its group: %w", v.Name, ErrNotFound)
	case v.kind != k || v.unwanted():
		return fmt.Errorf("%s is not a whole %s: %w", v.Name, k, ErrNotFound)
	}
	return nil
}

// plain matches the names that LVM takes as they are. Its own suffixes have an underscore.
var plain = regexp.MustCompile(`^[a-zA-Z0-9][a-zA-Z0-9.-]{0,47}$`)

// safeName maps any name, one to one, to one that LVM and filesystems take after a prefix.
func safeName(prefix, name string) string {
	if plain.MatchString(name) {
		return prefix + "+" + name
	}
	return prefix + "++" + naming.Hash(32, name)
}

func volumeName(name string) string {
	if plain.MatchString(name) && !strings.HasPrefix(name, "snapshot") && !strings.HasPrefix(name, "pvmove") {
		return name
	}
	return safeName("v", name)
}

func snapshotName(name string) string { return safeName("s", name) }

const poolPrefix = "pool"

func poolName(name string) string { return safeName(poolPrefix, name) }

func (v volume) namesPool() bool { return !v.Hidden && strings.HasPrefix(v.Name, poolPrefix+"+") }

// Tags take few characters: values are escaped as in a URL, with # for %.
var (
	toTag   = strings.NewReplacer("%2F", "/", "%", "#", "~", "#7E")
	fromTag = strings.NewReplacer("#", "%")
)

func (r *record) texts() map[string]*string {
	return map[string]*string{
		"kind": (*string)(&r.kind), "state": (*string)(&r.state), "content": (*string)(&r.content),
		"class": &r.class, "cleanup": (*string)(&r.cleanup), "source": &r.source,
	}
}

func (r *record) numbers() map[string]*int64 {
	return map[string]*int64{"taken": &r.taken, "passes": &r.passes, "owned": &r.owned}
}

func (r *record) flags() map[string]*bool {
	return map[string]*bool{"contiguous": &r.contiguous, "growing": &r.growing, "provisional": &r.provisional}
}

func (r *record) tags() (tags []string) {
	for key, value := range r.texts() {
		if *value != "" {
			tags = append(tags, key+"="+toTag.Replace(url.QueryEscape(*value)))
		}
	}
	for key, value := range r.numbers() {
		if *value != 0 {
			tags = append(tags, key+"="+strconv.FormatInt(*value, 10))
		}
	}
	for key, set := range r.flags() {
		if *set {
			tags = append(tags, key)
		}
	}
	slices.Sort(tags)
	return tags
}

// parseRecord ignores tags that it does not know, and reads a malformed value as empty.
func parseRecord(tags []string) record {
	var r record
	for key, set := range r.flags() {
		*set = slices.Contains(tags, key)
	}
	texts, numbers := r.texts(), r.numbers()
	for _, tag := range tags {
		key, value, _ := strings.Cut(tag, "=")
		if field := texts[key]; field != nil {
			*field, _ = url.QueryUnescape(fromTag.Replace(value))
		} else if field := numbers[key]; field != nil {
			*field, _ = strconv.ParseInt(value, 10, 64)
		}
	}
	return r
}
