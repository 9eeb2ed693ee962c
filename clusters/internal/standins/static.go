package standins

import (
	"cmp"
	"context"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/righting-harness/righting/clusters/internal/standins/internal/control"
)

const manifestFolder = "/etc/kubernetes/manifests"

// noticeTime passes before the kubelet acts on a new manifest. The old mirror pod stays ready meanwhile.
const noticeTime = 200 * time.Millisecond

// staticPods is the part of the kubelet that keeps a mirror pod for each manifest on a node. Its keys are the mirrors'.
type staticPods struct {
	standIn

	mu sync.Mutex
	// files leads from "node/file" to the key of the pod in it.
	files     map[string]string
	manifests map[string]*manifest
}

type manifest struct {
	mirror  *corev1.Pod
	written time.Time
}

func newStaticPods(kubelet standIn) *staticPods {
	s := &staticPods{standIn: kubelet, files: map[string]string{}, manifests: map[string]*manifest{}}
	s.queue = kubelet.set.loop.Queue("static pods", s.sync)
	return s
}

func (s *staticPods) observe(c change) {
	if c.Is(podKind.Kind) && c.gone && isMirror(c) {
		s.queue.Add(c.Key)
	}
}

// write puts a file in a node's manifest folder. One that holds no pod only removes the pod that it held before.
func (s *staticPods) write(node, file, content string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if key, held := s.files[node+"/"+file]; held {
		delete(s.manifests, key)
		s.queue.Add(key)
	}
	pod := &corev1.Pod{}
	if strings.HasPrefix(file, ".") || yaml.Unmarshal([]byte(content), pod) != nil || pod.Kind != "Pod" || pod.Name == "" {
		return
	}
	pod.Name, pod.Namespace, pod.Spec.NodeName = pod.Name+"-"+node, cmp.Or(pod.Namespace, metav1.NamespaceDefault), node
	pod.Spec.Tolerations = append(pod.Spec.Tolerations, corev1.Toleration{Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectNoExecute})
	metav1.SetMetaDataAnnotation(&pod.ObjectMeta, corev1.MirrorPodAnnotationKey, hashOf([]byte(content)))
	metav1.SetMetaDataAnnotation(&pod.ObjectMeta, "kubernetes.io/config.source", "file")
	key := control.KeyOf(pod)
	s.files[node+"/"+file], s.manifests[key] = key, &manifest{mirror: pod, written: time.Now()}
	s.queue.Add(key)
}

// resume looks at every manifest again, after an outage.
func (s *staticPods) resume() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, key := range s.files {
		s.queue.Add(key)
	}
}

func (s *staticPods) sync(ctx context.Context, key string) error {
	s.mu.Lock()
	wanted := s.manifests[key]
	s.mu.Unlock()
	published := podKind.Get(s.cache, key)
	if wanted == nil {
		if published == nil || !isMirror(published) {
			return nil
		}
		return s.api.Delete(ctx, podKind.Kind, published, atOnce)
	}
	mirror := wanted.mirror.DeepCopy()
	node := nodeKind.Get(s.cache, control.Key("", mirror.Spec.NodeName))
	if node == nil || s.set.machines.get(node.Name).offline() || !s.queue.Reached(key, wanted.written.Add(noticeTime)) {
		return nil
	}
	if published == nil {
		mirror.OwnerReferences = []metav1.OwnerReference{{APIVersion: "v1", Kind: "Node", Name: node.Name, UID: node.UID, Controller: new(true)}}
		_, err := s.api.Create(ctx, podKind.Kind, mirror)
		return err
	}
	if published.Annotations[corev1.MirrorPodAnnotationKey] != mirror.Annotations[corev1.MirrorPodAnnotationKey] {
		return s.api.Delete(ctx, podKind.Kind, published, atOnce)
	}
	return nil
}
