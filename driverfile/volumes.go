package driverfile

import (
	"strings"

	"github.com/plimsoll/plimsoll/internal/yamlfile"
)

func (l *loader) settleInlineVolumes() {
	for _, item := range l.file.InlineVolumes {
		volume := InlineVolume{Shared: item.Shared, ReadOnly: item.ReadOnly}
		for _, entry := range l.Entries(item.Attributes) {
			if volume.Attributes == nil {
				volume.Attributes = map[string]string{}
			}
			volume.Attributes[entry.Key] = l.verbatim(entry)
		}
		l.InlineVolumes = append(l.InlineVolumes, volume)
	}
}

func (l *loader) settleListVolumes() {
	given := l.file.ListVolumes
	list := &ContainerCommand{Container: given.Value.Container}
	for _, arg := range given.Value.Command {
		list.Command = append(list.Command, l.verbatim(arg))
	}
	switch {
	case list.Container == "" && len(list.Command) == 0:
		// An empty mapping takes away the base's command.
	case list.Container == "" || len(list.Command) == 0 || list.Command[0] == "":
		l.Refuse(given.Node, "want both a Container and a Command")
	case len(list.Command) == 1 && strings.Contains(list.Command[0], " "):
		l.Refuse(given.Get("Command"), "no shell splits this: write a list, such as [ls, /data] or [sh, -c, SCRIPT]")
	default:
		l.ListVolumes = list
	}
}

// verbatim is text that another program reads, so the spaces and line breaks around it are kept.
func (l *loader) verbatim(n yamlfile.Node) string {
	text, isText := n.Plain().(string)
	if !isText {
		l.Decode(n, &text)
	}
	return text
}
