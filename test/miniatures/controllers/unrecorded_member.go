package controllers

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// unrecordedMember replaces a member that has been down for ten minutes, and removes pods that are not on its list.
// The buggy form lists the replacement only once it is ready, so after a restart it removes it as a stray.
func unrecordedMember(e *Env, mgr ctrl.Manager) error {
	joining := map[types.UID]string{}
	downSince := map[string]time.Time{}
	sync := func(ctx context.Context, q *Quorum) (time.Duration, error) {
		record := &corev1.ConfigMap{ObjectMeta: childMeta(q, "-members"), Data: map[string]string{"members": "a b c"}}
		err := e.live.Get(ctx, client.ObjectKeyFromObject(record), record)
		if apierrors.IsNotFound(err) {
			err = e.createChild(ctx, q, record)
		}
		if err != nil {
			return 0, err
		}
		save := func(members []string) (time.Duration, error) {
			record.Data["members"] = strings.Join(members, " ")
			return time.Second, e.Update(ctx, record)
		}
		members := strings.Fields(record.Data["members"])
		if id := joining[q.UID]; id != "" && !slices.Contains(members, id) {
			members = append(members, id)
		}
		pods, err := podsOf(ctx, e, q)
		for _, pod := range pods {
			if !slices.Contains(members, strings.TrimPrefix(pod.Name, q.Name+"-")) && !deleting(&pod) {
				err = errors.Join(err, e.remove(ctx, &pod))
			}
		}
		down := -1
		for i, id := range members {
			pod := newPod(q, "-"+id, q.Spec.Image)
			pod.Spec.Containers[0].ReadinessProbe = &corev1.Probe{InitialDelaySeconds: 5,
				ProbeHandler: corev1.ProbeHandler{TCPSocket: &corev1.TCPSocketAction{Port: intstr.FromInt32(8080)}}}
			if err = errors.Join(err, e.ensure(ctx, q, pod)); podReady(pod) {
				delete(downSince, pod.Name)
			} else if downSince[pod.Name].IsZero() {
				downSince[pod.Name] = time.Now()
			}
			if !podReady(pod) && down < 0 {
				down = i
			}
		}
		if err != nil {
			return 0, err
		}
		setReady(q, down < 0 && len(members) == 3, "MemberDown")
		newest := members[len(members)-1]
		switch {
		case len(members) > 3 && downSince[q.Name+"-"+newest].IsZero():
			delete(joining, q.UID)
			return save(slices.Delete(members, max(down, 0), max(down, 0)+1))
		case len(members) == 3 && down >= 0 && time.Since(downSince[q.Name+"-"+members[down]]) > 10*time.Minute:
			next := string(rune(newest[0] + 1))
			if !e.Buggy {
				return save(append(members, next))
			}
			joining[q.UID] = next
			return time.Second, nil
		}
		return 45 * time.Second, nil
	}
	return ctrl.NewControllerManagedBy(mgr).For(&Quorum{}).Owns(&corev1.Pod{}).Owns(&corev1.ConfigMap{}).Complete(each(e, sync))
}
