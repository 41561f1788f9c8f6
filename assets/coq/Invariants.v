(** Component invariants and interaction invariants (traps and linear place invariants), with the
    tests that they must pass. *)

Require Import Semantics Refutation.

Lemma settles_keeps b (P : local -> Prop) l l' :
  Settles b l l' ->
  (forall m any l, In m (internal b) -> can l m = true -> P l -> P (make any l m)) -> P l -> P l'.
Proof. induction 1; eauto. Qed.

Definition later_moves b := map snd (moves b) ++ internal b.

Lemma offered_later {b r m} : In m (offered b r) -> In m (later_moves b).
Proof. intros (x & <- & [H _]%filter_In)%in_map_iff. now apply in_or_app, or_introl, in_map. Qed.

Lemma internal_later {b m} : In m (internal b) -> In m (later_moves b).
Proof. intro. now apply in_or_app, or_intror. Qed.

Lemma must_move {N s a p r} : enabled N s a = true -> lookup p (roles a) = Some r ->
  ready (part N p) r (s p) = false -> optional r = true.
Proof.
  intros [_ E]%andb_prop L%lookup_in R. apply (each E) in L. simpl in L. now rewrite R, orb_false_r in L.
Qed.

Definition can_expr (m : move) : expr name := If (All (map Marked (from m))) (guard m) (Num 0).

Lemma can_expr_test l m : test l (can_expr m) = can l m.
Proof.
  unfold test, can. simpl. rewrite (truth_all _ _ _ (marked l)) by (intro; apply truth_b2z).
  now destruct (forallb _ _).
Qed.

(** * Parts that are always in exactly one place *)

Definition single (places : list name) := match places with [_] => true | _ => false end.

Definition sequential b : bool :=
  single (to (initial b)) && forallb (fun m => single (from m) && single (to m)) (later_moves b).

Definition At (places : list name) (l : local) := forall q, marked l q = among q places.
Definition OnePlace l := exists places, single places = true /\ At places l.

Lemma sequential_move {b l m} : sequential b = true -> OnePlace l -> In m (later_moves b) ->
  can l m = true ->
  At (from m) l /\ single (to m) = true
  /\ forall any l', marked l' = marked l -> At (to m) (make any l' m).
Proof.
  intros [_ S]%andb_prop ([|q []] & ? & A) I [C _]%andb_prop; try easy.
  apply (each S), andb_prop in I as [F T].
  assert (G : At (from m) l).
  { destruct (from m) as [|f []]; try easy. simpl in C. rewrite andb_true_r, A in C.
    now apply among_in in C as [<-|[]]. }
  repeat split; auto. intros any l' E x. simpl. now rewrite E, G, andb_comm, andb_negb_r, orb_false_r.
Qed.

Lemma at_initial any m : At (to m) (make any blank m).
Proof. intro. simpl. now rewrite andb_false_r, orb_false_r. Qed.

Lemma one_place_move {b l m} any l' : sequential b = true -> OnePlace l -> In m (later_moves b) ->
  can l m = true -> marked l' = marked l -> OnePlace (make any l' m).
Proof. intros S O I C E. destruct (sequential_move S O I C) as (_ & ? & ?). exists (to m). auto. Qed.

Lemma one_place_first b any : sequential b = true -> OnePlace (make any blank (initial b)).
Proof. intros [S _]%andb_prop. eexists. split; [exact S | apply at_initial]. Qed.

Lemma one_place N p s : sequential (part N p) = true -> Reachable N s -> OnePlace (s p).
Proof.
  intro S. assert (K : forall l l', Settles (part N p) l l' -> OnePlace l -> OnePlace l').
  { intros l l' H. apply (settles_keeps _ _ _ _ H). intros m any x I%internal_later C O.
    exact (one_place_move _ _ S O I C eq_refl). }
  induction 1 as [s H | s s' _ IH (a & any & A & _ & H)]; specialize (H p).
  - destruct H as [any H]. exact (K _ _ H (one_place_first _ _ S)).
  - unfold Follows in H. destruct (lookup p (roles a)); [|now rewrite H].
    destruct H as (l & [m any' I%offered_later C|] & H); apply (K _ _ H); [|exact IH].
    now apply (one_place_move _ _ S IH I C).
Qed.

(** * Component invariants *)

Record component := Component {
  inputs : list (name * list name); (* for each port, the variables that a transfer may set *)
  lemmas : list (expr name);
  proofs : list (list (lesson name)) (* for the first move, and then for each later one *) }.

Definition Meets (c : component) (l : local) := forallb (test l) (lemmas c) = true.

Definition plain {V W} (places variables : V -> expr W) := subst places variables (fun _ => Num 0).

(** That the lemmas fail after [m], if it is made where [places] and [variables] say. *)
Definition broken (c : component) (places variables : name -> expr name) (m : move) : expr name :=
  Not (All (map (plain
    (fun q => if among q (to m) then Num 1 else if among q (from m) then Num 0 else places q)
    (fun x => match lookup x (effect m) with
              | Some e => subst places variables (fun k => Any (xO k)) e
              | None => variables x
              end)) (lemmas c))).

Definition first_fails c m := [broken c (fun _ => Num 0) (fun _ => Num 0) m].

(** The guard holds before the variables [xs] are transferred, and the lemmas before and after. *)
Definition later_fails c (is_sequential : bool) '(xs, m) :=
  let places q := if is_sequential then Num (Z.b2z (among q (from m))) else Marked q in
  let variables x := if among x xs then Any (xI x) else Value x in
  broken c places variables m
  :: map (plain places Value) (can_expr m :: lemmas c) ++ map (plain places variables) (lemmas c).

Definition with_inputs c b : list (list name * move) :=
  map (fun '(port, m) => (lookup_or [] port (inputs c), m)) (moves b) ++ map (pair []) (internal b).

Definition declares_inputs c p a : bool :=
  match lookup p (roles a) with
  | Some r => forallb (fun port => forallb (fun set => among (fst set) (lookup_or [] port (inputs c)))
                                           (lookup_or [] p (transfer a))) (ports r)
  | None => true
  end.

(** Whether the moves keep the lemmas. That the transfers do is checked for all parts together. *)
Definition is_component N p (c : component) : bool :=
  let b := part N p in
  forallb (declares_inputs c p) (actions N) &&&
  refutes_each Pos.eqb push
    (first_fails c (initial b) :: map (later_fails c (sequential b)) (with_inputs c b)) (proofs c).

Lemma broken_sound c places variables m any l any' l' :
  (forall q, eval any' l' (places q) = Z.b2z (marked l q)) ->
  (forall x, eval any' l' (variables x) = value l x) ->
  (forall k, any' (xO k) = any k) ->
  (truth (eval any' l' (broken c places variables m)) = true -> False) -> Meets c (make any l m).
Proof.
  intros P X K. unfold broken, Meets. rewrite truth_not, (truth_all _ _ _ (test (make any l m))).
  - destruct (forallb _ _); simpl; tauto.
  - intro e. unfold test. f_equal. apply subst_eval; try easy; intro v; simpl.
    + destruct (among v (to m)), (among v (from m)); simpl; auto.
    + unfold assign. destruct (lookup v _); auto. now apply subst_eval.
Qed.

Section Component.
  Variables (N : network) (p : name) (c : component).
  Hypothesis checked : is_component N p c = true.
  Let b := part N p.
  Let Good l := (sequential b = true -> OnePlace l) /\ Meets c l.

  Lemma move_keeps xs m any l l' : In (xs, m) (with_inputs c b) -> In m (later_moves b) ->
    can l m = true -> marked l' = marked l -> (forall x, among x xs = false -> value l' x = value l x) ->
    Good l -> Meets c l' -> Good (make any l' m).
  Proof.
    intros W I C E X [O M] M'. split; [intro S; exact (one_place_move _ _ S (O S) I C E)|].
    set (any' k := match k with xO k => any k | xI x => value l' x | _ => 0 end).
    set (places q := if sequential b then Num (Z.b2z (among q (from m))) else Marked q).
    set (variables x := if among x xs then Any (xI x) else Value x).
    assert (P : forall q, eval any' l (places q) = Z.b2z (marked l q)).
    { intro q. unfold places. destruct (sequential b) eqn:S; [|easy].
      now rewrite (proj1 (sequential_move S (O eq_refl) I C)). }
    assert (V : forall x, eval any' l (variables x) = value l' x).
    { intro x. unfold variables. destruct (among x xs) eqn:A; [easy|]. symmetry. now apply X. }
    apply (broken_sound c places variables m any l' any' l); [now rewrite E | easy | easy |]. intro B.
    eapply (refutes_each_sound Pos.eqb push (fun v w => proj1 (Pos.eqb_eq v w)) any' l);
      [exact (proj2 (both _ _ checked)) | right; apply in_map, W | constructor; [exact B|]].
    apply Forall_app. split; apply Forall_map, Forall_forall; intros e He; unfold plain.
    - rewrite subst_eval with (any := fun _ => 0) (s := l) by easy.
      destruct He as [<-|He]; [now rewrite <- can_expr_test in C | exact (each M He)].
    - rewrite subst_eval with (any := fun _ => 0) (s := l'); [exact (each M' He) | now rewrite E | easy | easy].
  Qed.

  Lemma settling_keeps l l' : Settles b l l' -> Good l -> Meets c l'.
  Proof.
    intros H G. apply (settles_keeps _ Good _ _ H); [|exact G]. intros m any x I C K.
    apply (move_keeps [] m any x x); try easy; [|now apply internal_later | apply K].
    now apply in_or_app, or_intror, in_map.
  Qed.

  Theorem component_first s : Initial N s -> Meets c (s p).
  Proof.
    intro H. destruct (H p) as [any S]. apply (settling_keeps _ _ S). split; [apply one_place_first|].
    set (any' k := match k with xO k => any k | _ => 0 end).
    apply (broken_sound c (fun _ => Num 0) (fun _ => Num 0) _ any blank any' blank); try easy. intro B.
    eapply (refutes_each_sound Pos.eqb push (fun v w => proj1 (Pos.eqb_eq v w)) any' blank);
      [exact (proj2 (both _ _ checked)) | now left | constructor; [exact B | easy]].
  Qed.

  Theorem component_step any s a l' : Reachable N s -> In a (actions N) -> Follows N any s a p l' ->
    Meets c (s p) -> Meets c (received any s a p) -> Meets c l'.
  Proof.
    intros R D%(each (proj1 (both _ _ checked))) F M M'. unfold Follows, declares_inputs in *.
    assert (O : sequential b = true -> OnePlace (s p)) by (intro S; exact (one_place _ _ _ S R)).
    destruct (lookup p (roles a)); [|now rewrite F].
    destruct F as (l & P & S). apply (settling_keeps _ _ S). destruct P as [m any' I C|]; [|now split].
    pose proof (offered_later I) as L. apply in_map_iff in I as ([port n] & E & [I Q%among_in]%filter_In).
    simpl in E. subst n. apply (move_keeps (lookup_or [] port (inputs c)) m any' (s p)); try easy.
    - apply in_or_app, or_introl, in_map_iff. now exists (port, m).
    - intros x X. simpl. unfold assign. destruct (lookup x (lookup_or [] p (transfer a))) eqn:T; [|easy].
      apply lookup_in, (each (each D Q)) in T. exact (match diff_true_false (eq_trans (eq_sym T) X) with end).
  Qed.
End Component.

(** * Traps: one of these places, which are listed by part, is always marked. *)

Definition trap := list (name * list name).

Definition Occupied (t : trap) (s : state) :=
  existsb (fun '(p, places) => existsb (marked (s p)) places) t = true.

Definition gives places m := existsb (fun q => among q (to m)) places.
Definition spares places m := gives places m || negb (existsb (fun q => among q (from m)) places).

Definition keeps_trap N (t : trap) a : bool :=
  forallb (fun '(p, places) =>
    match lookup p (roles a) with Some r => forallb (spares places) (offered (part N p) r) | None => true end) t
  ||| existsb (fun '(p, places) =>
    match lookup p (roles a) with
    | Some r => negb (optional r) && forallb (gives places) (offered (part N p) r)
    | None => false
    end) t.

Definition is_trap N (t : trap) : bool :=
  existsb (fun '(p, places) => gives places (initial (part N p))) t
  &&& forallb (fun '(p, places) => forallb (spares places) (internal (part N p))) t
  &&& forallb (keeps_trap N t) (actions N).

Lemma gives_sound places any l m : gives places m = true -> existsb (marked (make any l m)) places = true.
Proof. intros (q & I & G)%existsb_exists. apply existsb_exists. exists q. simpl. now rewrite G. Qed.

Lemma spares_sound places any l m : spares places m = true ->
  existsb (marked l) places = true -> existsb (marked (make any l m)) places = true.
Proof.
  intros [G|G]%orb_prop (q & I & M)%existsb_exists; [now apply gives_sound|].
  apply existsb_exists. exists q. simpl. rewrite M. split; [easy|].
  destruct (among q (from m)) eqn:F; [|apply orb_true_r].
  rewrite (proj2 (existsb_exists _ _)) in G; [easy | eauto].
Qed.

Theorem trap_sound N t s : is_trap N t = true -> Reachable N s -> Occupied t s.
Proof.
  intros [[F J]%both K]%both.
  assert (S : forall p places l l', In (p, places) t -> Settles (part N p) l l' ->
    existsb (marked l) places = true -> existsb (marked l') places = true).
  { intros p places l l' I H. apply (settles_keeps _ (fun l => existsb (marked l) places = true) _ _ H).
    intros m any x M _. apply spares_sound, (each (each J I) M). }
  induction 1 as [s H | s s' _ IH (a & any & A & E & H)]; apply existsb_exists.
  - apply existsb_exists in F as ([p places] & I & G). exists (p, places).
    destruct (H p). eauto using gives_sound.
  - apply (each K), either in A as [A|A].
    + apply existsb_exists in IH as ([p places] & I & G). exists (p, places). split; [easy|].
      specialize (H p). pose proof (each A I) as B. unfold Follows in H. cbv beta iota in B.
      destruct (lookup p (roles a)); [|now rewrite H].
      destruct H as (l & P & H). apply (S _ _ _ _ I H). destruct P as [m any' M _|]; [|easy].
      apply spares_sound; [exact (each B M) | easy].
    + apply existsb_exists in A as ([p places] & I & G). exists (p, places). split; [easy|].
      specialize (H p). unfold Follows in H. destruct (lookup p (roles a)) eqn:L; [|easy].
      apply andb_prop in G as [O G]. destruct H as (l & P & H). apply (S _ _ _ _ I H).
      destruct P as [m any' M _|R]; [apply gives_sound, (each G M) | now rewrite (must_move E L R) in O].
Qed.

(** * Linear invariants: the weights of the marked places always add up to the same total. *)

Record balance := Balance { weights : list (name * list (name * Z)); total : Z }.

Definition add_up {A} (f : A -> Z) := fold_right (fun a z => f a + z) 0.

Definition weigh (is_marked : name -> bool) : list (name * Z) -> Z :=
  add_up (fun '(q, w) => if is_marked q then w else 0).

Definition Balanced (b : balance) (s : state) :=
  add_up (fun '(p, ws) => weigh (marked (s p)) ws) (weights b) = total b.

Definition gain ws m := weigh (fun q => among q (to m)) ws - weigh (fun q => among q (from m)) ws.

(** What part [p] adds to the sum in action [a], if [is_balance] holds. *)
Definition share N a p ws : Z :=
  match lookup p (roles a) with
  | Some r => if optional r then 0 else hd 0 (map (gain ws) (offered (part N p) r))
  | None => 0
  end.

Definition keeps_balance N b a : bool :=
  forallb (fun '(p, ws) =>
    match lookup p (roles a) with
    | Some r => forallb (fun m => gain ws m =? share N a p ws) (offered (part N p) r)
    | None => true
    end) (weights b)
  &&& (add_up (fun '(p, ws) => share N a p ws) (weights b) =? 0).

Definition is_balance N (b : balance) : bool :=
  forallb (fun '(p, ws) =>
    sequential (part N p) && forallb (fun m => gain ws m =? 0) (internal (part N p))) (weights b)
  &&& (add_up (fun '(p, ws) => weigh (fun q => among q (to (initial (part N p)))) ws) (weights b) =? total b)
  &&& forallb (keeps_balance N b) (actions N).

Lemma add_up_ext {A} (f g : A -> Z) l : (forall a, In a l -> f a = g a) -> add_up f l = add_up g l.
Proof. induction l; simpl; intro H; [easy|]. rewrite H, IHl; auto. Qed.

Lemma add_up_plus {A} (f g : A -> Z) l : add_up (fun a => f a + g a) l = add_up f l + add_up g l.
Proof. induction l; simpl; [easy|]. rewrite IHl. apply Z.add_shuffle1. Qed.

Lemma weigh_at {places l} ws : At places l -> weigh (marked l) ws = weigh (fun q => among q places) ws.
Proof. intro A. apply add_up_ext. intros [q w] _. now rewrite A. Qed.

Lemma gain_sound {b l m} ws any l' : sequential b = true -> OnePlace l -> In m (later_moves b) ->
  can l m = true -> marked l' = marked l ->
  weigh (marked (make any l' m)) ws = weigh (marked l) ws + gain ws m.
Proof.
  intros S O I C E. destruct (sequential_move S O I C) as (F & _ & T). unfold gain.
  now rewrite (weigh_at _ F), (weigh_at _ (T any l' E)), Z.add_comm, Z.sub_add.
Qed.

Theorem balance_sound N b s : is_balance N b = true -> Reachable N s -> Balanced b s.
Proof.
  intros [[J F%Z.eqb_eq]%both K]%both.
  assert (S : forall p ws l l', In (p, ws) (weights b) -> Settles (part N p) l l' -> OnePlace l ->
    weigh (marked l') ws = weigh (marked l) ws).
  { intros p ws l l' [S G]%(each J)%andb_prop. induction 1 as [|l m any l' M C _ IH]; [easy|]. intro O.
    pose proof (internal_later M) as I.
    rewrite (IH (one_place_move _ _ S O I C eq_refl)), (gain_sound _ _ _ S O I C eq_refl).
    apply (each G), Z.eqb_eq in M as ->. apply Z.add_0_r. }
  unfold Balanced. induction 1 as [s H | s s' R IH (a & any & A & E & H)].
  - rewrite <- F. apply add_up_ext. intros [p ws] I. destruct (H p) as [any G].
    rewrite (S _ _ _ _ I G); [apply weigh_at, at_initial|].
    apply (each J), andb_prop in I as [I _]. now apply one_place_first.
  - apply (each K), both in A as [A Z%Z.eqb_eq].
    rewrite <- (Z.add_0_r (total b)), <- IH, <- Z, <- add_up_plus. apply add_up_ext. intros [p ws] I.
    pose proof (each A I) as B. pose proof (proj1 (andb_prop _ _ (each J I))) as Q.
    pose proof (one_place _ _ _ Q R) as O. specialize (H p). unfold Follows in H. cbv beta iota in B.
    destruct (lookup p (roles a)) eqn:L; [|unfold share; now rewrite L, H, Z.add_0_r].
    destruct H as (l & [m any' M C|U] & H); rewrite (S _ _ _ _ I H).
    + rewrite (gain_sound _ _ _ Q O (offered_later M) C) by easy. f_equal. apply Z.eqb_eq, (each B M).
    + now apply (one_place_move _ _ Q O (offered_later M) C).
    + unfold share. now rewrite L, (must_move E L U), Z.add_0_r.
    + exact O.
Qed.
