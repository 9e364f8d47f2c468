package images

import (
	"archive/tar"
	"cmp"
	"context"
	"io"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

// image is an artifact that is an image.
type image struct {
	artifact
	// name is "" for one that is named after its key.
	name string
}

// localName is the name of an image that only Plimsoll refers to.
func localName(a artifact) string { return "localhost/plimsoll/" + a.kind + ":" + a.key }

func (i image) ref() string {
	if i.name != "" {
		return i.name
	}
	return localName(i.artifact)
}

func (s *Store) image(ctx context.Context, i image) (Image, error) {
	file, err := s.file(ctx, i.artifact)
	return Image{Name: i.ref(), File: file}, err
}

// assembled is an image whose layers, as tar files, come from compose.
func assembled(kind, ref string, config v1.Config, needs []artifact, compose func(context.Context, job) ([]string, error), inputs ...string) image {
	i := image{name: ref, artifact: artifact{kind: kind, ext: ".tar", verb: "assemble", needs: needs}.
		keyed(append(append(inputs, ref), config.Entrypoint...)...)}
	i.make = func(ctx context.Context, j job) error {
		layers, err := compose(ctx, j)
		if err != nil {
			return err
		}
		return writeImage(j.out, i.ref(), config, layers...)
	}
	return i
}

func writeImage(out, ref string, config v1.Config, layers ...string) error {
	config.Env = append([]string{"PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"}, config.Env...)
	img, err := mutate.ConfigFile(empty.Image, &v1.ConfigFile{OS: "linux", Architecture: runtime.GOARCH, Config: config, RootFS: v1.RootFS{Type: "layers"}})
	if err != nil {
		return err
	}
	for _, file := range layers {
		sum, err := hashFile(file)
		if err != nil {
			return err
		}
		if img, err = mutate.AppendLayers(img, plainLayer{file, v1.Hash{Algorithm: "sha256", Hex: sum}}); err != nil {
			return err
		}
	}
	return save(out, ref, img)
}

func save(out, ref string, img v1.Image) error {
	tag, err := name.NewTag(ref)
	if err != nil {
		return err
	}
	return tarball.WriteToFile(out, tag, img)
}

// uncompressed is img with plain layers, whose files it writes in dir. Saved as it is, img would be compressed twice over.
func uncompressed(img v1.Image, dir string) (v1.Image, error) {
	config, err := img.ConfigFile()
	if err != nil {
		return nil, err
	}
	plain := v1.Image(empty.Image)
	for _, id := range config.RootFS.DiffIDs {
		file := filepath.Join(dir, id.Hex)
		if err := copyLayer(file, img, id); err != nil {
			return nil, err
		}
		if plain, err = mutate.AppendLayers(plain, plainLayer{file, id}); err != nil {
			return nil, err
		}
	}
	return mutate.ConfigFile(plain, config)
}

func copyLayer(to string, img v1.Image, id v1.Hash) error {
	layer, err := img.LayerByDiffID(id)
	if err != nil {
		return err
	}
	in, err := layer.Uncompressed()
	if err != nil {
		return err
	}
	defer func() { _ = in.Close() }()
	return create(to, func(out io.Writer) error { return copyAll(out, in) })
}

// plainLayer is a tar file that is never compressed: it goes no further than
// this disk, and each node would pay to inflate it.
type plainLayer struct {
	file string
	hash v1.Hash
}

func (l plainLayer) Digest() (v1.Hash, error)             { return l.hash, nil }
func (l plainLayer) DiffID() (v1.Hash, error)             { return l.hash, nil }
func (l plainLayer) Compressed() (io.ReadCloser, error)   { return os.Open(l.file) }
func (l plainLayer) Uncompressed() (io.ReadCloser, error) { return os.Open(l.file) }
func (plainLayer) MediaType() (types.MediaType, error)    { return types.DockerUncompressedLayer, nil }

func (l plainLayer) Size() (int64, error) {
	info, err := os.Stat(l.file)
	if err != nil {
		return 0, err
	}
	return info.Size(), nil
}

// entry is one member of a layer: a copy of a file, a text, a link, or, with none of these, a directory.
type entry struct {
	path             string
	file, text, link string
	// mode defaults to 0755.
	mode int64
}

// writeLayer writes entries, and the directories above them, as a tar file.
func writeLayer(out string, entries ...entry) error {
	return create(out, func(w io.Writer) error {
		archive := tar.NewWriter(w)
		made := map[string]bool{".": true}
		var add func(entry) error
		add = func(e entry) error {
			e.path = strings.TrimPrefix(e.path, "/")
			if dir := path.Dir(e.path); !made[dir] {
				if err := add(entry{path: dir}); err != nil {
					return err
				}
			}
			made[e.path] = true
			return e.write(archive)
		}
		for _, e := range entries {
			if err := add(e); err != nil {
				return err
			}
		}
		return archive.Close()
	})
}

func (e entry) write(archive *tar.Writer) error {
	header := &tar.Header{Name: e.path, Mode: cmp.Or(e.mode, 0o755), Size: int64(len(e.text))}
	switch {
	case e.file != "":
		info, err := os.Stat(e.file)
		if err != nil {
			return err
		}
		header.Size = info.Size()
	case e.link != "":
		header.Typeflag, header.Linkname = tar.TypeSymlink, e.link
	case e.text == "":
		header.Typeflag = tar.TypeDir
	}
	if err := archive.WriteHeader(header); err != nil {
		return err
	}
	if e.file != "" {
		return read(e.file, func(in io.Reader) error { return copyAll(archive, in) })
	}
	return copyAll(archive, strings.NewReader(e.text))
}
