package pod

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// AccountDir is where a pod finds its service account. Those files are the launcher's to write.
const AccountDir = "/var/run/secrets/kubernetes.io/serviceaccount"

// Token is that of every service account here. It guards nothing: the harness knows a program by its connection.
const Token = "righting"

// Disk holds a container's volumes beneath a folder.
type Disk struct {
	Pod  *Pod
	Root string
	// Substitute, if set, is the content of a required Secret for as long as that is absent.
	Substitute map[string]string
	// Changing, if set, is called just before a volume's files change.
	Changing func()

	written  map[string]map[string]string
	versions int
}

// Mounts lists the paths of the container's volumes.
func (p *Pod) Mounts() (paths []string) {
	for _, mount := range p.mounts() {
		paths = append(paths, mount.MountPath)
	}
	return paths
}

func (p *Pod) mounts() (mounts []corev1.VolumeMount) {
	for _, mount := range p.Container.VolumeMounts {
		if mount.MountPath = path.Clean("/" + mount.MountPath); mount.MountPath != AccountDir {
			mounts = append(mounts, mount)
		}
	}
	return mounts
}

// Follows reports whether any of the container's files come from a Secret or a ConfigMap.
func (p *Pod) Follows() bool {
	return slices.ContainsFunc(p.mounts(), func(m corev1.VolumeMount) bool { return len(p.projections(m)) > 0 })
}

// projections spells any volume as a projected one. One that is storage has none.
func (p *Pod) projections(mount corev1.VolumeMount) []corev1.VolumeProjection {
	at := slices.IndexFunc(p.Volumes, func(v corev1.Volume) bool { return v.Name == mount.Name })
	if at < 0 {
		return nil
	}
	switch v := p.Volumes[at]; {
	case v.Projected != nil:
		return v.Projected.Sources
	case v.Secret != nil:
		name := corev1.LocalObjectReference{Name: v.Secret.SecretName}
		return []corev1.VolumeProjection{{Secret: &corev1.SecretProjection{LocalObjectReference: name, Items: v.Secret.Items, Optional: v.Secret.Optional}}}
	case v.ConfigMap != nil:
		m := v.ConfigMap
		return []corev1.VolumeProjection{{ConfigMap: &corev1.ConfigMapProjection{LocalObjectReference: m.LocalObjectReference, Items: m.Items, Optional: m.Optional}}}
	case v.DownwardAPI != nil:
		return []corev1.VolumeProjection{{DownwardAPI: &corev1.DownwardAPIProjection{Items: v.DownwardAPI.Items}}}
	}
	return nil
}

func (d *Disk) files(ctx context.Context, projections []corev1.VolumeProjection) (map[string]string, error) {
	files := map[string]string{}
	for _, from := range projections {
		var err error
		switch {
		case from.Secret != nil:
			err = d.project(ctx, files, source{"Secret", from.Secret.Name, from.Secret.Optional}, from.Secret.Items)
		case from.ConfigMap != nil:
			err = d.project(ctx, files, source{"ConfigMap", from.ConfigMap.Name, from.ConfigMap.Optional}, from.ConfigMap.Items)
		case from.ServiceAccountToken != nil:
			files[from.ServiceAccountToken.Path] = Token
		case from.DownwardAPI != nil:
			for _, item := range from.DownwardAPI.Items {
				files[item.Path] = d.Pod.downward(item.FieldRef, item.ResourceFieldRef)
			}
		}
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}

func (d *Disk) project(ctx context.Context, files map[string]string, from source, items []corev1.KeyToPath) error {
	data, err := d.Pod.read(ctx, from)
	if _, absent := errors.AsType[Missing](err); absent && from.kind == "Secret" && d.Substitute != nil {
		data, err = d.Substitute, nil
	}
	if len(items) == 0 {
		maps.Copy(files, data)
	}
	for _, item := range items {
		if text, found := data[item.Key]; found {
			files[item.Path] = text
		} else if from.required() {
			err = cmp.Or[error](err, Missing{from.kind, from.name, item.Key})
		}
	}
	return err
}

// Sync brings the files up to date. As in a pod, a subPath is never refreshed.
func (d *Disk) Sync(ctx context.Context) error {
	if d.written == nil {
		d.written = map[string]map[string]string{}
	}
	for _, mount := range d.Pod.mounts() {
		old, mounted := d.written[mount.MountPath]
		projections := d.Pod.projections(mount)
		if mounted && (mount.SubPath != "" || len(projections) == 0) {
			continue
		}
		files, err := d.files(ctx, projections)
		if err != nil {
			return err
		}
		if mounted && maps.Equal(old, files) {
			continue
		}
		if d.Changing != nil {
			d.Changing()
		}
		switch at := filepath.Join(d.Root, mount.MountPath); {
		case len(projections) == 0:
			err = os.MkdirAll(at, 0o700)
		case mount.SubPath != "":
			err = writeBeneath(at, mount.SubPath, files)
		default:
			err = d.swapIn(at, old, files)
		}
		if err != nil {
			return err
		}
		d.written[mount.MountPath] = files
	}
	return nil
}

// writeBeneath puts at a path the file or the folder of a volume that within names.
func writeBeneath(at, within string, files map[string]string) (err error) {
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if rest, beneath := strings.CutPrefix("/"+name+"/", path.Clean("/"+within)+"/"); (beneath || within == "") && filepath.IsLocal(name) {
			file := filepath.Join(at, rest)
			err = errors.Join(err, os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, []byte(files[name]), 0o600))
		}
	}
	return err
}

// swapIn changes all of a folder's files at once, by links as a kubelet does, so that a watcher sees what it would there.
func (d *Disk) swapIn(dir string, old, files map[string]string) error {
	const current, next = "..data", "..data_tmp"
	d.versions++
	version := fmt.Sprintf("..%06d", d.versions)
	previous, _ := os.Readlink(filepath.Join(dir, current)) // at first there is none
	err := errors.Join(
		os.MkdirAll(filepath.Join(dir, version), 0o700), writeBeneath(filepath.Join(dir, version), "", files),
		os.Symlink(version, filepath.Join(dir, next)), os.Rename(filepath.Join(dir, next), filepath.Join(dir, current)),
	)
	was, is := topNames(old), topNames(files)
	for _, name := range is {
		if !slices.Contains(was, name) {
			err = errors.Join(err, os.RemoveAll(filepath.Join(dir, name)), os.Symlink(filepath.Join(current, name), filepath.Join(dir, name)))
		}
	}
	for _, name := range was {
		if !slices.Contains(is, name) {
			err = errors.Join(err, os.Remove(filepath.Join(dir, name)))
		}
	}
	if previous != "" {
		err = errors.Join(err, os.RemoveAll(filepath.Join(dir, previous)))
	}
	return err
}

func topNames(files map[string]string) (names []string) {
	for name := range files {
		if top, _, _ := strings.Cut(name, "/"); filepath.IsLocal(name) {
			names = append(names, top)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
