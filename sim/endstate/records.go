package endstate

import (
	"encoding/base64"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/ref/fieldpath"
)

const claimKind = "PersistentVolumeClaim"

func isJob(object *unstructured.Unstructured) bool {
	return object.GetKind() == "Job" && object.GetAPIVersion() == "batch/v1"
}

func phaseOf(object *unstructured.Unstructured) string {
	phase, _, _ := unstructured.NestedString(object.Object, "status", "phase")
	return phase
}

// outcomeOf is Complete or Failed for a Job or a pod that has ended, and else "".
func outcomeOf(object *unstructured.Unstructured) string {
	if object.GetKind() == "Pod" {
		return map[string]string{"Succeeded": "Complete", "Failed": "Failed"}[phaseOf(object)]
	}
	if !isJob(object) {
		return ""
	}
	conditions, _, _ := unstructured.NestedSlice(object.Object, "status", "conditions")
	for _, item := range conditions {
		condition, _ := item.(map[string]any)
		if outcome, _ := condition["type"].(string); condition["status"] == "True" && (outcome == "Complete" || outcome == "Failed") {
			return outcome
		}
	}
	return ""
}

// finalPhase is that of work which has come to its end, for better or worse.
var finalPhase = regexp.MustCompile(`^(?i:succeeded|successful|completed?|finished|failed)$`)

// IsFinishedWork reports whether an object with an owner, of whatever kind, says that it is over.
func IsFinishedWork(object *unstructured.Unstructured) bool {
	return willBeCollected(object) && (outcomeOf(object) != "" || finalPhase.MatchString(phaseOf(object)))
}

// IsSpent reports whether a ConfigMap or a Secret is the input of some of the objects, all of them pods or Jobs that have ended.
func IsSpent(id ref.Object, objects []*unstructured.Unstructured) bool {
	users := slices.DeleteFunc(slices.Clone(objects), func(user *unstructured.Unstructured) bool {
		reads := false
		fieldpath.Leaves("", user.Object["spec"], nil, func(path string, leaf any) {
			reads = reads || leaf == id.Name && inputPath.MatchString(path) && strings.Contains(strings.ToLower(path), strings.ToLower(id.Kind))
		})
		return !reads || user.GetNamespace() != id.Namespace
	})
	return len(users) > 0 && !slices.ContainsFunc(users, func(user *unstructured.Unstructured) bool { return outcomeOf(user) == "" })
}

// inputPath is where a pod names a ConfigMap or a Secret, for a volume or a variable.
var inputPath = regexp.MustCompile(`\.((configMap|secret)(Ref|KeyRef)?\.name|secret\.secretName)$`)

func willBeCollected(object *unstructured.Unstructured) bool {
	return Owner(object) != "" && object.GetDeletionTimestamp() == nil
}

// IsFailedAttempt reports whether an object is a failed Job or pod that its owner keeps.
func IsFailedAttempt(object *unstructured.Unstructured) bool {
	return outcomeOf(object) == "Failed" && willBeCollected(object)
}

// digestSuffix ends the name of an object that is named after its content.
var digestSuffix = regexp.MustCompile(`[-.][0-9a-f]{7,}$`)

// revisionWord is in the name, or the key of a label, of an object that calls itself a revision.
var revisionWord = regexp.MustCompile(`(?i)revision|\brev\b`)

// isRevision does not go by a number in the name, which the settings of one member of a set have too.
func isRevision(object *unstructured.Unstructured) bool {
	return revisionWord.MatchString(object.GetName()) || slices.ContainsFunc(slices.Collect(maps.Keys(object.GetLabels())), revisionWord.MatchString)
}

var numberedName = regexp.MustCompile(`^(.*[-.]v?)(\d+)$`)

// IsOldRevision reports whether an object has a number, and its owner's status calls a later one of that series its revision.
func (s State) IsOldRevision(id ref.Object) bool {
	parts := numberedName.FindStringSubmatch(id.Name)
	kind, name, _ := strings.Cut(s[id].Owner, "/")
	if parts == nil {
		return false
	}
	own, _ := strconv.Atoi(parts[2]) // one that is too long is the largest
	for path, value := range s[ref.Object{Cluster: id.Cluster, Kind: kind, Namespace: id.Namespace, Name: name}].Fields {
		if current, err := strconv.Atoi(strings.Trim(value, `"`)); err == nil && current > own && strings.HasPrefix(path, "status.") && revisionWord.MatchString(path) {
			later := id
			if later.Name = parts[1] + strconv.Itoa(current); s[later].Owner == s[id].Owner {
				return true
			}
		}
	}
	return false
}

// RecordsMistake reports whether an object, made since the user gave a wrong value, may stay once that is corrected:
// a claim or finished work from while it stood, or a revision of it that has an owner. What runs or serves may not.
func RecordsMistake(object *unstructured.Unstructured, wrong any, whileItStood bool) bool {
	switch kind := object.GetKind(); {
	case kind == claimKind:
		return whileItStood && object.GetDeletionTimestamp() == nil
	case !willBeCollected(object):
		return false
	case outcomeOf(object) != "", strings.HasSuffix(kind, "Revision"), isRetired(object):
		return whileItStood
	case kind != "ConfigMap" && kind != "Secret":
		return false
	}
	generatedSuffix := digestSuffix.MatchString(object.GetName()) || GeneratedPrefix(object.GetName(), object.GetGenerateName()) != ""
	if wrong == nil { // a field that was taken out leaves no value to look for
		return whileItStood && (generatedSuffix || isRevision(object))
	}
	return whileItStood && generatedSuffix || holds(object, wrong)
}

// isRetired reports whether an object is a ReplicaSet that is kept only as a revision.
func isRetired(object *unstructured.Unstructured) bool {
	replicas, stated, _ := unstructured.NestedInt64(object.Object, "spec", "replicas")
	return object.GetKind() == "ReplicaSet" && stated && replicas == 0
}

// holds reports whether a value is in the data, labels or annotations of a ConfigMap or a Secret, or a text in its name.
func holds(object *unstructured.Unstructured, value any) bool {
	word := regexp.MustCompile(`(^|[^A-Za-z0-9])` + regexp.QuoteMeta(fmt.Sprint(value)) + `($|[^A-Za-z0-9])`)
	data, _, _ := unstructured.NestedStringMap(object.Object, "data")
	for key, encoded := range data {
		if decoded, err := base64.StdEncoding.DecodeString(encoded); err == nil && object.GetKind() == "Secret" {
			data[key] = string(decoded)
		}
	}
	for _, texts := range []map[string]string{data, object.GetLabels(), object.GetAnnotations()} {
		for _, text := range texts {
			if word.MatchString(text) {
				return true
			}
		}
	}
	_, isText := value.(string)
	return isText && word.MatchString(object.GetName())
}

// IsClaimSize reports whether a field is the size of a claim, which can grow and never shrink.
func IsClaimSize(kind, path string) bool {
	return strings.HasSuffix(path, ".storage") && (kind == claimKind || strings.HasPrefix(path, "spec.volumeClaimTemplates["))
}

// WorkloadKinds are those that Kubernetes' own controllers start pods for.
var WorkloadKinds = []string{"CronJob", "DaemonSet", "Deployment", "Job", "ReplicaSet", "StatefulSet"}

// WorkOf says whether an owner such as "Backup/nightly" has work that has finished, and any that runs or may start pods.
func (s State) WorkOf(owner string) (finished, running bool) {
	for id, object := range s {
		if object.Owner == owner {
			finished = finished || object.Finished
			running = running || !object.Finished && (id.Kind == "Pod" || slices.Contains(WorkloadKinds, id.Kind))
		}
	}
	return finished, running
}
