package standins

import (
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

func TestAPodThatGoesUnseenFailedOnlyIfItHadNotSucceeded(t *testing.T) {
	j := &jobs{}
	j.gone.Store(types.UID("done"), &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{UID: "done", Annotations: map[string]string{batchv1.JobCompletionIndexAnnotation: "3"}},
		Status:     corev1.PodStatus{Phase: corev1.PodSucceeded},
	})
	j.gone.Store(types.UID("killed"), &corev1.Pod{ObjectMeta: metav1.ObjectMeta{UID: "killed"}, Status: corev1.PodStatus{Phase: corev1.PodRunning}})
	sum := &podCounts{counted: map[types.UID]bool{"done": false, "killed": false}, completed: map[int]bool{}}
	j.take(sum, &batchv1.Job{}, nil)
	if sum.succeeded != 1 || sum.failed != 1 || !sum.completed[3] {
		t.Errorf("got %+v", sum)
	}
}
