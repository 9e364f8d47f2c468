// Package progress shows what a run is doing: a live line on a terminal, plain lines elsewhere.
package progress

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"golang.org/x/term"
)

// quiet is how long plain output may stay silent before it says what is still running.
const quiet = 30 * time.Second

// Display is safe for concurrent use.
type Display struct {
	out     io.Writer
	started time.Time
	// width is nil unless out is a terminal.
	width func() int
	stop  chan struct{}

	mu      sync.Mutex
	tasks   []*Task
	printed time.Time
	closed  bool
}

// Task is something under way.
type Task struct {
	display       *Display
	name          string
	started       time.Time
	count, detail string
}

// New starts a display on out.
func New(out io.Writer) *Display {
	d := &Display{out: out, started: time.Now(), printed: time.Now(), stop: make(chan struct{})}
	if f, ok := out.(*os.File); ok && term.IsTerminal(int(f.Fd())) && os.Getenv("CI") == "" && os.Getenv("TERM") != "dumb" {
		d.width = func() int {
			width, _, _ := term.GetSize(int(f.Fd()))
			return max(width, 20)
		}
	}
	go d.tick()
	return d
}

// Close clears the live line.
func (d *Display) Close() {
	d.mu.Lock()
	defer d.mu.Unlock()
	if !d.closed {
		d.closed, d.tasks = true, nil
		close(d.stop)
		d.redraw()
	}
}

// Printf writes a line that stays.
func (d *Display) Printf(format string, args ...any) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.line(fmt.Sprintf(format, args...))
}

// Start shows a task until it ends.
func (d *Display) Start(name string) *Task {
	d.mu.Lock()
	defer d.mu.Unlock()
	task := &Task{display: d, name: name, started: time.Now()}
	d.tasks = append(d.tasks, task)
	return task
}

// Step runs work as a task, and leaves a line with how long it took.
func (d *Display) Step(name string, work func(*Task) error) error {
	task := d.Start(name)
	defer task.End()
	if err := work(task); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	d.Printf("%s (%.1fs)", name, time.Since(task.started).Seconds())
	return nil
}

// Detailf says how far the task has come.
func (t *Task) Detailf(format string, args ...any) {
	t.display.mu.Lock()
	defer t.display.mu.Unlock()
	t.detail = " " + fmt.Sprintf(format, args...)
}

// SetCount shows, ahead of the detail, how much of the task is done.
func (t *Task) SetCount(text string) {
	t.display.mu.Lock()
	defer t.display.mu.Unlock()
	if t.count, t.detail = "", ""; text != "" {
		t.count = " [" + text + "]"
	}
}

// End stops showing the task.
func (t *Task) End() {
	d := t.display
	d.mu.Lock()
	defer d.mu.Unlock()
	d.tasks = slices.DeleteFunc(d.tasks, func(other *Task) bool { return other == t })
}

func (d *Display) tick() {
	ticker := time.NewTicker(250 * time.Millisecond)
	defer ticker.Stop()
	for {
		select {
		case <-d.stop:
			return
		case <-ticker.C:
		}
		d.mu.Lock()
		if d.width == nil && len(d.tasks) > 0 && time.Since(d.printed) > quiet {
			d.line("still at: " + d.status())
		}
		d.redraw()
		d.mu.Unlock()
	}
}

const clearLine = "\r\x1b[K"

func (d *Display) line(text string) {
	// Text from a cluster must not drive the terminal.
	text = strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' {
			return ' '
		}
		return r
	}, text)
	d.printed = time.Now()
	elapsed := int(time.Since(d.started).Seconds())
	text = fmt.Sprintf("%2d:%02d %s\n", elapsed/60, elapsed%60, strings.ReplaceAll(text, "\n", "\n      "))
	if d.width != nil {
		text = clearLine + text
	}
	_, _ = io.WriteString(d.out, text) // A closed pipe must not stop a clean-up.
	d.redraw()
}

func (d *Display) redraw() {
	if d.width == nil {
		return
	}
	status := []rune(d.status())
	_, _ = io.WriteString(d.out, clearLine+string(status[:min(len(status), d.width()-1)]))
}

func (d *Display) status() string {
	var parts []string
	for _, t := range d.tasks[:min(len(d.tasks), 3)] {
		parts = append(parts, fmt.Sprintf("%s%s%s %ds", t.name, t.count, t.detail, int(time.Since(t.started).Seconds())))
	}
	if more := len(d.tasks) - len(parts); more > 0 {
		parts = append(parts, fmt.Sprintf("%d more", more))
	}
	return strings.Join(parts, ", ")
}
