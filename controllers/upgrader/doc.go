// Package upgrader upgrades a kubeadm cluster from an Operation. It is a model of kubeadm-operator, written from a
// description of that system.
//
// The OperationReconciler plans once, stores the plan, and makes a group for one step at a time. The GroupReconciler
// makes a task for one node at a time. The Agent on that node runs the task's commands. Each parent keeps the record
// of its children in its own status, so deleting a child never makes anything run again.
//
// It is internal to Righting: its exports are no promise.
package upgrader
