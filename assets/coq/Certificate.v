(** The network of Model.v cannot deadlock. The numbers are the lines of Figure 4 in Blech and
    Périn, "Certifying Deadlock-freedom for BIP Models". *)

Require Import Semantics Checker Model Evidence.

Lemma checked : check model found = true.
Proof. vm_cast_no_check (eq_refl true). Qed.

(** 3a *)
Lemma invariants_are_reached : forall s, Reachable model s -> II model found s /\ CI found s.
Proof. exact (invariants_sound _ _ checked). Qed.

(** 3b *)
Lemma invariants_exclude_DIS : forall s, II model found s /\ CI found s -> ~ DIS model s.
Proof. exact (exclusion_sound _ _ checked). Qed.

(** 2 *)
Lemma never_DIS : forall s, Reachable model s -> ~ DIS model s.
Proof. intros s R. exact (invariants_exclude_DIS s (invariants_are_reached s R)). Qed.

(** From 2 to 1: an enabled action leads to a state, since internal moves come to an end. *)
Lemma enabled_unless_DIS : forall s, Reachable model s -> ~ DIS model s -> Enabled model s.
Proof. exact (progress_sound _ _ checked). Qed.

(** There is a first state, so the theorem is about something. *)
Lemma starts : exists s, Initial model s.
Proof. exact (start_sound _ _ checked). Qed.

(** 1 *)
Theorem deadlock_free : forall s, Reachable model s -> Enabled model s.
Proof. intros s R. exact (enabled_unless_DIS s R (never_DIS s R)). Qed.

Print Assumptions deadlock_free.
