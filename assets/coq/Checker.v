(** The evidence for a network, and what follows if it passes the checks. The steps are those of
    Figure 4 in Blech and Périn, "Certifying Deadlock-freedom for BIP Models". *)

Require Import Semantics Refutation Invariants States.

Record evidence := Evidence {
  components : list (name * component);
  (** For each action that transfers data to one of those parts: that it keeps their lemmas. *)
  transfers : list (list (lesson (name * name)));
  traps : list trap;
  balances : list balance;
  (** The search for a closed set: what it keeps, and limits on its views and on internal moves. *)
  watched : focus; most_views : positive; most_moves : positive;
  (** That the invariants allow no deadlock; it is not needed if no view allows one. *)
  refutation : list (lesson (name * name)) }.

(** * Internal moves come to an end *)

(** Each move needs a place that neither it nor a later one marks. *)
Fixpoint ordered (ms : list move) : bool :=
  match ms with
  | [] => true
  | m :: rest => existsb (fun q => forallb (fun n => negb (among q (to n))) ms) (from m) &&& ordered rest
  end.

Lemma ordered_sound b l : ordered (internal b) = true -> exists l', Settles b l l'.
Proof.
  intro O.
  enough (G : forall ms, incl ms (internal b) -> ordered ms = true -> forall l, exists l',
    existsb (can l') ms = false /\ (forall z, Settles b l' z -> Settles b l z)
    /\ forall q, forallb (fun n => negb (among q (to n))) ms = true -> marked l q = false -> marked l' q = false).
  { destruct (G _ (incl_refl _) O l) as (l' & ? & ? & _). eauto using settled. }
  clear. induction ms as [|m ms IH]; [intros _ _ l; now exists l|].
  intros [I J]%incl_cons_inv [(q & F & [T Q]%andb_prop)%existsb_exists O]%both l.
  destruct (IH J O l) as (k & E & S & U). destruct (can k m) eqn:C.
  - destruct (IH J O (make (fun _ => 0) k m)) as (l' & E' & S' & U'). exists l'. repeat split.
    + simpl. rewrite E', orb_false_r. destruct (can l' m) eqn:D; [|easy]. apply andb_prop in D as [D _].
      rewrite <- (each D F). apply (U' q Q). simpl. now rewrite (proj1 (negb_true_iff _) T), (proj2 (among_in _ _) F).
    + eauto using settling.
    + intros x [X%negb_true_iff Y]%andb_prop M. apply (U' x Y). simpl. now rewrite X, (U x Y M), andb_false_r.
  - exists k. simpl. rewrite C. repeat split; auto. intros x [_ Y]%andb_prop. auto.
Qed.

Lemma finite_choice {A} (P : name -> local -> Prop) (table : list (name * A)) :
  (forall p, exists l, P p l) ->
  forall default : state, (forall p, lookup p table = None -> P p (default p)) -> exists s : state, forall p, P p (s p).
Proof.
  intro H. induction table as [|[q a] rest IH]; intros default D; [eauto|]. destruct (H q) as [l L].
  apply (IH (fun p => if Pos.eqb p q then l else default p)). intros p E. specialize (D p). simpl in D.
  destruct (Pos.eqb_spec p q) as [G|]; [now rewrite G | auto].
Qed.

(** * The invariants and the disabled states, as expressions *)

Definition lift (p : name) : expr name -> expr (name * name) :=
  plain (fun q => Marked (p, q)) (fun x => Value (p, x)).

Lemma lift_test s p e : test (whole s) (lift p e) = test (s p) e.
Proof. unfold test. f_equal. now apply subst_eval. Qed.

Definition enabled_expr N a : expr (name * name) :=
  If (provided a) (If (unless a) (Num 0) (All (map (fun '(p, r) =>
    if optional r then Num 1 else Either (map (fun m => lift p (can_expr m)) (offered (part N p) r))) (roles a))))
  (Num 0).

Lemma enabled_expr_test N s a : test (whole s) (enabled_expr N a) = enabled N s a.
Proof.
  unfold enabled, test. simpl. destruct (truth (eval _ _ (provided a))), (truth (eval _ _ (unless a))); try easy.
  apply truth_all. intros [p r]. destruct (optional r); [easy|]. apply truth_either. intro m.
  rewrite <- can_expr_test. exact (lift_test s p (can_expr m)).
Qed.

Definition trap_expr (t : trap) : expr (name * name) :=
  Either (map (fun '(p, places) => Either (map (fun q => Marked (p, q)) places)) t).

Definition Sum {V} : list (expr V) -> expr V := fold_right (Op Plus) (Num 0).

Definition balance_expr (b : balance) : expr (name * name) :=
  Op Equal (Sum (map (fun '(p, ws) => Sum (map (fun '(q, w) => If (Marked (p, q)) (Num w) (Num 0)) ws)) (weights b)))
           (Num (total b)).

Lemma eval_sum {V A} any s (f : A -> expr V) g l :
  (forall x, eval any s (f x) = g x) -> eval any s (Sum (map f l)) = add_up g l.
Proof. intro H. induction l; simpl; [easy|]. now rewrite H, IHl. Qed.

Definition same_pair (v w : name * name) := Pos.eqb (fst v) (fst w) &&& Pos.eqb (snd v) (snd w).
Definition push_pair (v : name * name) k := push (fst v) (push (snd v) k).

Lemma same_pair_sound v w : same_pair v w = true -> v = w.
Proof. destruct v, w. unfold same_pair. simpl. now intros [->%Pos.eqb_eq ->%Pos.eqb_eq]%both. Qed.

(** That part [p] meets [c] once the transfer of [a] has run. *)
Definition kept_expr a '(p, c) : expr (name * name) :=
  let variables x := lookup_or (Value (p, x)) x (lookup_or [] p (transfer a)) in
  All (map (plain (fun q => Marked (p, q)) variables) (lemmas c)).

Lemma kept_expr_eval any s a pc :
  truth (eval any (whole s) (kept_expr a pc)) = forallb (test (received any s a (fst pc))) (lemmas (snd pc)).
Proof.
  destruct pc as [p c]. apply truth_all. intro e. unfold test. f_equal. apply subst_eval; try easy.
  intro x. simpl. unfold assign. unfold lookup_or at 1. now destruct (lookup x _).
Qed.

Section Certificate.
  Variables (N : network) (E : evidence).

  Let depth := Pos.to_nat (most_moves E).
  Definition views := explore N depth (watched E) (most_views E).

  (** The component invariants. *)
  Definition CI (s : state) := forall p c, In (p, c) (components E) -> Meets c (s p).

  (** The interaction invariants. *)
  Definition II (s : state) :=
    (forall t, In t (traps E) -> Occupied t s) /\ (forall b, In b (balances E) -> Balanced b s)
    /\ Within views s.

  Definition known : list (expr (name * name)) :=
    flat_map (fun '(p, c) => map (lift p) (lemmas c)) (components E)
    ++ map trap_expr (traps E) ++ map balance_expr (balances E).

  Definition receivers a := filter (fun pc => if lookup (fst pc) (transfer a) then true else false) (components E).

  (** For each transfer, what holds if it breaks a lemma. *)
  Definition transfers_fail : list (list (expr (name * name))) :=
    let facts := map (plain Marked Value) known in
    map (fun a => Not (All (map (kept_expr a) (receivers a))) :: plain Marked Value (enabled_expr N a) :: facts)
        (filter (fun a => if receivers a then false else true) (actions N)).

  Definition invariants_hold (set : trie view) : bool :=
    forallb (fun '(p, c) => is_component N p c) (components E)
    &&& refutes_each same_pair push_pair transfers_fail (transfers E)
    &&& forallb (is_trap N) (traps E) &&& forallb (is_balance N) (balances E)
    &&& is_closed N depth (watched E) set.

  Definition deadlock_expr := map (fun a => Not (enabled_expr N a)) (actions N) ++ known.

  Definition excludes_deadlock set : bool :=
    throughout (fun v => existsb (must_fire N v) (actions N)) set
    ||| refutes same_pair push_pair deadlock_expr (refutation E).

  Definition steps_end set : bool :=
    forallb (fun '(_, b) => ordered (internal b)) (parts N) |||
    forallb (fun '(p, _) => let b := part N p in ordered (internal b) |||
      forallb (ends depth b) (made (glimpse_of (blank_view (watched E)) p) (initial b))) (parts N)
    &&& throughout (fun v => forallb (fun a => forallb (fun '(p, r) => ordered (internal (part N p)) |||
      forallb (ends depth (part N p)) (played N v a p r (glimpse_of v p))) (roles a))
      (filter (may_fire N v) (actions N))) set.

  Definition check : bool :=
    let set := views in invariants_hold set &&& excludes_deadlock set &&& steps_end set.

  Lemma known_true s : II s -> CI s -> Forall (fun e => test (whole s) e = true) known.
  Proof.
    intros (T & B & _) C. repeat (apply Forall_app; split);
      [apply Forall_flat_map | apply Forall_map | apply Forall_map]; apply Forall_forall.
    - intros [p c] M%C. apply Forall_map, Forall_forall. intros e I%(each M). now rewrite lift_test.
    - intros t <-%T. apply truth_either. intros [p places]. apply truth_either. intro. apply truth_b2z.
    - intros b I%B. unfold test. simpl. rewrite truth_b2z, <- I. apply Z.eqb_eq, eval_sum. intros [p ws].
      apply eval_sum. intros [q w]. simpl. now rewrite truth_b2z.
  Qed.

  Lemma transfer_keeps any s a p c : refutes_each same_pair push_pair transfers_fail (transfers E) = true ->
    II s -> CI s -> In a (actions N) -> enabled N s a = true -> In (p, c) (components E) ->
    Meets c (received any s a p).
  Proof.
    intros R K C A X I. destruct (lookup p (transfer a)) eqn:L.
    2: { unfold received, lookup_or. rewrite L. specialize (C p c I). now destruct (s p). }
    assert (J : In (p, c) (receivers a)) by (apply filter_In; simpl; now rewrite L).
    set (is_kept pc := forallb (test (received any s a (fst pc))) (lemmas (snd pc))).
    destruct (forallb is_kept (receivers a)) eqn:F; [exact (each F J) | exfalso].
    eapply (refutes_each_sound _ _ same_pair_sound any (whole s)); [exact R | |].
    { apply in_map, filter_In. split; [exact A | now destruct (receivers a)]. }
    constructor; [now rewrite truth_not, (truth_all _ _ _ is_kept), F by apply kept_expr_eval|].
    apply (Forall_map (plain Marked Value) _ (_ :: _)).
    apply Forall_impl with (P := fun e => test (whole s) e = true).
    - intros e T. unfold plain. now rewrite subst_eval with (any := fun _ => 0) (s := whole s).
    - constructor; [now rewrite enabled_expr_test | now apply known_true].
  Qed.

  Hypothesis checked : check = true.

  Theorem invariants_sound s : Reachable N s -> II s /\ CI s.
  Proof.
    destruct (both _ _ checked) as [[[[[[C X]%both T]%both B]%both S]%both _]%both _].
    assert (K : forall s, Reachable N s -> II s).
    { intros t R. repeat split; [intros x I .. | exact (closed_sound _ _ _ _ _ S R)].
      - exact (trap_sound _ _ _ (each T I) R).
      - exact (balance_sound _ _ _ (each B I) R). }
    intro R. split; [now apply K|]. induction R as [s H | s s' R IH (a & any & A & G & H)]; intros p c I.
    - exact (component_first _ _ _ (each C I) _ H).
    - apply (component_step _ _ _ (each C I) any s a _ R A (H p) (IH p c I)).
      exact (transfer_keeps _ _ _ _ _ X (K s R) IH A G I).
  Qed.

  Theorem exclusion_sound s : II s /\ CI s -> ~ DIS N s.
  Proof.
    intros [K C] D. destruct (both _ _ checked) as [[_ [L|R]%either]%both _].
    - destruct (throughout_sound L (proj2 (proj2 K))) as (v & (a & A & F)%existsb_exists & V).
      apply (must_fire_sound _ V) in F. now rewrite D in F.
    - apply (refutes_sound _ _ same_pair_sound (fun _ => 0) (whole s) _ _ R), Forall_app.
      split; [apply Forall_map, Forall_forall | exact (known_true _ K C)].
      intros a A%D. rewrite truth_not. apply negb_true_iff. now rewrite <- enabled_expr_test in A.
  Qed.

  Lemma all_ordered p l :
    forallb (fun '(_, b) => ordered (internal b)) (parts N) = true -> exists l', Settles (part N p) l l'.
  Proof.
    intro O. apply ordered_sound. unfold part, lookup_or. destruct (lookup p _) eqn:L; [|easy].
    exact (each O (lookup_in L)).
  Qed.

  Theorem start_sound : exists s, Initial N s.
  Proof.
    assert (U : forall p l, lookup p (parts N) = None -> Settles (part N p) l l).
    { intros p l L. unfold part, lookup_or. rewrite L. now constructor. }
    apply (finite_choice (fun p l => exists any, Settles (part N p) (make any blank (initial (part N p))) l) (parts N))
      with (default := fun p => make (fun _ => 0) blank (initial (part N p))); [|eauto].
    intro p. enough (exists l, Settles (part N p) (make (fun _ => 0) blank (initial (part N p))) l) as [] by eauto.
    destruct (both _ _ checked) as [_ [O|[F _]%both]%either]; [now apply all_ordered|].
    destruct (lookup p (parts N)) eqn:L; [|eauto].
    apply lookup_in, (each F), either in L as [O|G]; [now apply ordered_sound|].
    exact (ends_sound _ _ _ _ G (made_sound _ _ (glimpse_sound p (blank_sound _)))).
  Qed.

  Theorem progress_sound s : Reachable N s -> ~ DIS N s -> Enabled N s.
  Proof.
    intros [(_ & _ & W) _]%invariants_sound D. destruct (existsb (enabled N s) (actions N)) eqn:X.
    2: { destruct D. intros a A. apply not_true_is_false. intro. rewrite (proj2 (existsb_exists _ _)) in X; [easy | eauto]. }
    apply existsb_exists in X as (a & A & X). set (any := fun _ : name => 0).
    destruct (finite_choice (Follows N any s a) (roles a)) with (default := received any s a) as [s' H];
      [intro p | intros p L |now exists s', a, any]; unfold Follows; [|now rewrite L].
    destruct (lookup p (roles a)) as [r|] eqn:L; [|eauto].
    assert (exists l, Plays (part N p) r (s p) (received any s a p) l) as [l P].
    { destruct (ready (part N p) r (s p)) eqn:R; [|eauto using staying].
      apply existsb_exists in R as (m & I & C). eexists. exact (moving _ _ _ _ m any I C). }
    enough (exists l', Settles (part N p) l l') as [] by eauto.
    destruct (both _ _ checked) as [_ [O|[_ T]%both]%either]; [now apply all_ordered|].
    destruct (throughout_sound T W) as (v & F & V).
    assert (I : In a (filter (may_fire N v) (actions N))) by (apply filter_In; eauto using may_fire_sound).
    apply lookup_in, (each (each F I)), either in L as [O|G]; [now apply ordered_sound|].
    exact (ends_sound _ _ _ _ G (played_sound _ V (glimpse_sound p V) P)).
  Qed.
End Certificate.
