(** A closed set of states, as an invariant. A state is seen through a view, which keeps only some
    parts, and only some of their variables. *)

Require Import Semantics Refutation.

Definition table := list (name * range).
Definition glimpse := (table * table)%type. (* of one part: its places, and its variables *)
Definition view := list (name * glimpse).

Definition Fits (t : table) (f : name -> Z) := Forall (fun '(x, r) => within r (f x)) t.

Definition Shows (g : glimpse) (l : local) :=
  Fits (fst g) (fun q => Z.b2z (marked l q)) /\ Fits (snd g) (value l).

Definition Depicts (v : view) (s : state) := Forall (fun '(p, g) => Shows g (s p)) v.

Definition entry (t : table) x : range := lookup_or None x t.
Definition glimpse_of (v : view) p : glimpse := @lookup_or glimpse ([], []) p v.

Definition guess (g : glimpse) := estimate (fun e =>
  match e with Marked q => entry (fst g) q | Value x => entry (snd g) x | _ => None end).

Definition guess_whole (v : view) := estimate (fun e =>
  match e with
  | Marked (p, q) => entry (fst (glimpse_of v p)) q
  | Value (p, x) => entry (snd (glimpse_of v p)) x
  | _ => None
  end).

Lemma entry_sound {t f} x : Fits t f -> within (entry t x) (f x).
Proof.
  intro F. unfold entry, lookup_or. fold range. destruct (lookup x t) eqn:L; [|exact I].
  exact (proj1 (Forall_forall _ _) F _ (lookup_in L)).
Qed.

Lemma glimpse_sound {v s} p : Depicts v s -> Shows (glimpse_of v p) (s p).
Proof.
  intro F. unfold glimpse_of, lookup_or. destruct (lookup p v) eqn:L; [|split; constructor].
  exact (proj1 (Forall_forall _ _) F _ (lookup_in L)).
Qed.

Lemma guess_sound {g l} any e : Shows g l -> within (guess g e) (eval any l e).
Proof.
  intros [P X]. apply estimate_sound. intros []; try exact I; [apply (entry_sound _ P) | apply (entry_sound _ X)].
Qed.

Lemma guess_whole_sound {v s} any e : Depicts v s -> within (guess_whole v e) (eval any (whole s) e).
Proof.
  intro D. apply estimate_sound. intros [|[p x]|[p x]| | |]; try exact I;
    destruct (glimpse_sound p D) as [P X]; [apply (entry_sound _ P) | apply (entry_sound _ X)].
Qed.

(** * Every way to pick one of the options for each name *)

Fixpoint product {A B} (options : name -> A -> list B) (l : list (name * A)) : list (list (name * B)) :=
  match l with
  | [] => [[]]
  | (x, a) :: rest =>
      let tails := product options rest in flat_map (fun b => map (cons (x, b)) tails) (options x a)
  end.

Lemma product_sound {A B} (options : name -> A -> list B) (P : name -> A -> Prop) (Q : name -> B -> Prop) l :
  Forall (fun '(x, a) => P x a) l -> (forall x a, P x a -> Exists (Q x) (options x a)) ->
  Exists (Forall (fun '(x, b) => Q x b)) (product options l).
Proof.
  intros F H. induction F as [|[x a] l G _ IH]; [repeat constructor|]. simpl.
  apply Exists_flat_map. eapply Exists_impl; [|exact (H _ _ G)]. intros b ?.
  apply Exists_map. eapply Exists_impl; [|exact IH]. now constructor.
Qed.

Lemma exists_then {A B} {P : A -> Prop} {Q : B -> Prop} {f l} :
  Exists P l -> (forall a, P a -> Exists Q (f a)) -> Exists Q (flat_map f l).
Proof. intros E H. apply Exists_flat_map. eapply Exists_impl; eauto. Qed.

(** A few values are followed one by one, and more are not followed. *)
Fixpoint count (fuel : nat) (lo hi : Z) : list range :=
  match fuel with
  | O => [None]
  | S fuel => exactly lo :: if lo <? hi then count fuel (Z.succ lo) hi else []
  end.

Definition values (r : range) : list range :=
  match r with Some (lo, hi) => if hi - lo <? 16 then count 16 lo hi else [None] | None => [None] end.

Lemma values_sound r z : within r z -> Exists (fun r => within r z) (values r).
Proof.
  destruct r as [[lo hi]|]; [|now left]. unfold values. destruct (_ <? _); [|now left].
  generalize 16%nat. intro n. revert lo. induction n; intros lo [L H]; [now left|]. simpl.
  apply Z.le_lteq in L as [L| ->]; [right | left; apply within_exactly].
  rewrite (proj2 (Z.ltb_lt lo hi) (Z.lt_le_trans _ _ _ L H)). apply IHn. split; [now apply Z.le_succ_l | easy].
Qed.

Definition assigned {V} (guess : expr V -> range) sets (t : table) : list table :=
  match sets with
  | [] => [t]
  | _ => product (fun x r => match lookup x sets with Some e => values (guess e) | None => [r] end) t
  end.

Lemma assigned_sound {V} guess any (source : store V) sets t old :
  (forall e, within (guess e) (eval any source e)) -> Fits t old ->
  Exists (fun t => Fits t (assign any source sets old)) (assigned guess sets t).
Proof.
  intros G F. destruct sets as [|set sets]; [now left|].
  apply (product_sound _ (fun x r => within r (old x)) (fun x r => within r (assign any source _ old x))); [easy|].
  intros x r W. unfold assign. destruct (lookup x _); [apply values_sound, G | now left].
Qed.

(** * One part *)

Definition made (g : glimpse) (m : move) : list glimpse :=
  let mark q r := if among q (to m) then exactly 1 else if among q (from m) then exactly 0 else r in
  map (pair (map (fun '(q, r) => (q, mark q r)) (fst g))) (assigned (guess g) (effect m) (snd g)).

Lemma made_sound {g l} any m : Shows g l -> Exists (fun g => Shows g (make any l m)) (made g m).
Proof.
  intro S. apply Exists_map. eapply Exists_impl; [|apply assigned_sound; [intro; apply guess_sound, S | apply S]].
  intros t F. split; [|exact F]. apply Forall_map. eapply Forall_impl; [|apply S].
  intros [q r] W. simpl. now destruct (among q (to m)), (among q (from m)).
Qed.

Definition must (g : glimpse) m : bool :=
  forallb (fun q => surely true (entry (fst g) q)) (from m) &&& surely true (guess g (guard m)).

Definition may (g : glimpse) m : bool :=
  forallb (fun q => negb (surely false (entry (fst g) q))) (from m) &&& negb (surely false (guess g (guard m))).

Lemma possibly {r z b} : within r z -> truth z = negb b -> negb (surely b r) = true.
Proof. intros W T. destruct (surely b r) eqn:E; [|easy]. rewrite (surely_sound W E) in T. now destruct b. Qed.

Lemma must_sound {g l ms} : Shows g l -> existsb (must g) ms = true -> existsb (can l) ms = true.
Proof.
  intros S (m & I & [F G]%both)%existsb_exists. apply existsb_exists. exists m. split; [easy|].
  apply andb_true_intro. split; [|exact (surely_sound (guess_sound _ _ S) G)].
  apply forallb_forall. intros q Q. rewrite <- (truth_b2z (marked l q)).
  exact (surely_sound (entry_sound q (proj1 S)) (each F Q)).
Qed.

Lemma may_sound {g l m} : Shows g l -> can l m = true -> may g m = true.
Proof.
  intros S [F G]%andb_prop. unfold may. rewrite (proj2 (forallb_forall _ _)).
  - exact (possibly (b := false) (guess_sound _ _ S) G).
  - intros q Q. apply (possibly (entry_sound q (proj1 S))). now rewrite (each F Q).
Qed.

(** Makes one of [ms] that [before] allows, on [g]; or none, if none need be possible. *)
Definition picked (before g : glimpse) ms (go_on : glimpse -> list glimpse) : list glimpse :=
  (if existsb (must before) ms then [] else [g])
  ++ flat_map (fun m => flat_map go_on (made g m)) (filter (may before) ms).

Lemma picked_none {before l} g ms go_on (P : glimpse -> Prop) :
  Shows before l -> existsb (can l) ms = false -> P g -> Exists P (picked before g ms go_on).
Proof.
  intros S E H. apply Exists_app. left. destruct (existsb (must before) ms) eqn:M; [|now left].
  now rewrite (must_sound S M) in E.
Qed.

Lemma picked_one {before l g l' m} any ms go_on (P : glimpse -> Prop) :
  Shows before l -> Shows g l' -> In m ms -> can l m = true ->
  (forall g, Shows g (make any l' m) -> Exists P (go_on g)) -> Exists P (picked before g ms go_on).
Proof.
  intros B S I C H. apply Exists_app, or_intror, Exists_flat_map, Exists_exists. exists m.
  split; [apply filter_In; eauto using may_sound | exact (exists_then (made_sound any m S) H)].
Qed.

Fixpoint settle (depth : nat) b (g : glimpse) : list glimpse :=
  match depth with O => [([], [])] | S depth => picked g g (internal b) (settle depth b) end.

Lemma settle_sound {b l l'} : Settles b l l' ->
  forall depth g, Shows g l -> Exists (fun g => Shows g l') (settle depth b g).
Proof.
  induction 1; intros [|depth] g S; try (left; split; constructor).
  - now apply (picked_none _ _ _ _ S).
  - eapply (picked_one _ _ _ _ S S); eauto.
Qed.

Fixpoint ends (depth : nat) b (g : glimpse) : bool :=
  match depth with
  | O => false
  | S depth => forallb (fun m => forallb (ends depth b) (made g m)) (filter (may g) (internal b))
  end.

Lemma ends_sound depth b : forall gs l,
  forallb (ends depth b) gs = true -> Exists (fun g => Shows g l) gs -> exists l', Settles b l l'.
Proof.
  induction depth; intros gs l F (g & E%(each F) & S)%Exists_exists; [easy|].
  destruct (existsb (can l) (internal b)) eqn:C; [|eauto using settled].
  apply existsb_exists in C as (m & I & C).
  destruct (IHdepth (made g m) (make (fun _ => 0) l m)) as [l' H]; [| now apply made_sound |].
  - apply (each E), filter_In. exact (conj I (may_sound S C)).
  - exists l'. exact (settling _ _ _ _ _ I C H).
Qed.

(** * The network *)

Section Search.
  Variables (N : network) (depth : nat).

  Definition transferred (v : view) a p (g : glimpse) : list glimpse :=
    map (pair (fst g)) (assigned (guess_whole v) (lookup_or [] p (transfer a)) (snd g)).

  Definition played v a p r g : list glimpse :=
    flat_map (fun h => picked g h (offered (part N p) r) (fun h => [h])) (transferred v a p g).

  Definition successors (v : view) a : list view :=
    product (fun p g =>
      match lookup p (roles a) with
      | Some r => flat_map (settle depth (part N p)) (played v a p r g)
      | None => transferred v a p g
      end) v.

  Definition all_ready (v : view) (judge : glimpse -> move -> bool) a : bool :=
    forallb (fun '(p, r) => optional r ||| existsb (judge (glimpse_of v p)) (offered (part N p) r)) (roles a).

  Definition may_fire v a : bool :=
    all_ready v may a &&& negb (surely false (guess_whole v (provided a)))
    &&& negb (surely true (guess_whole v (unless a))).

  Definition must_fire v a : bool :=
    all_ready v must a &&& surely true (guess_whole v (provided a)) &&& surely false (guess_whole v (unless a)).

  Definition next v : list view := flat_map (successors v) (filter (may_fire v) (actions N)).

  (** What a view keeps: for each of its parts, some places and some variables. *)
  Definition focus := list (name * (list name * list name)).

  Definition blank_view (f : focus) : view :=
    let zeros := map (fun x => (x, exactly 0)) in map (fun '(p, (qs, xs)) => (p, (zeros qs, zeros xs))) f.

  Definition firsts f : list view :=
    product (fun p g => flat_map (settle depth (part N p)) (made g (initial (part N p)))) (blank_view f).

  Lemma blank_sound f : Depicts (blank_view f) (fun _ => blank).
  Proof. apply Forall_map, Forall_forall. intros [p []] _. now split; apply Forall_map, Forall_forall. Qed.

  Lemma transferred_sound {v s g} any a p : Depicts v s -> Shows g (s p) ->
    Exists (fun g => Shows g (received any s a p)) (transferred v a p g).
  Proof.
    intros D S. apply Exists_map.
    eapply Exists_impl; [|apply assigned_sound; [intro e; exact (guess_whole_sound any e D) | apply S]].
    intros t F. split; [apply S | exact F].
  Qed.

  Lemma played_sound {v s g any a p r l} : Depicts v s -> Shows g (s p) ->
    Plays (part N p) r (s p) (received any s a p) l -> Exists (fun g => Shows g l) (played v a p r g).
  Proof.
    intros D S P. apply (exists_then (transferred_sound any a p D S)). intros h H. destruct P.
    - eapply (picked_one _ _ _ _ S H); eauto.
    - now apply (picked_none _ _ _ _ S).
  Qed.

  Lemma may_fire_sound {v s a} : Depicts v s -> enabled N s a = true -> may_fire v a = true.
  Proof.
    intros D [[G U%negb_true_iff]%andb_prop R]%andb_prop. unfold may_fire, all_ready.
    rewrite (possibly (b := false) (guess_whole_sound _ _ D) G), (possibly (b := true) (guess_whole_sound _ _ D) U).
    rewrite (proj2 (forallb_forall _ _)); [easy|]. intros [p r] I%(each R). simpl in I. destruct (optional r); [easy|].
    apply existsb_exists in I as (m & I & C). apply existsb_exists. eauto using may_sound, glimpse_sound.
  Qed.

  Lemma must_fire_sound {v s a} : Depicts v s -> must_fire v a = true -> enabled N s a = true.
  Proof.
    intros D [[R G]%both U]%both. unfold enabled, test.
    rewrite (surely_sound (guess_whole_sound _ _ D) G), (surely_sound (guess_whole_sound _ _ D) U).
    apply forallb_forall. intros [p r] I%(each R). simpl in I. destruct (optional r); [easy|].
    exact (must_sound (glimpse_sound p D) I).
  Qed.

  Lemma firsts_sound f s : Initial N s -> Exists (fun v => Depicts v s) (firsts f).
  Proof.
    intro H. apply (product_sound _ (fun _ g => Shows g blank) (fun p g => Shows g (s p))); [apply blank_sound|].
    intros p g S. destruct (H p) as [any G]. exact (exists_then (made_sound any _ S) (settle_sound G depth)).
  Qed.

  Lemma next_sound v s s' : Depicts v s -> Step N s s' -> Exists (fun v => Depicts v s') (next v).
  Proof.
    intros D (a & any & A & E & H). apply Exists_flat_map, Exists_exists. exists a.
    split; [apply filter_In; eauto using may_fire_sound|].
    apply (product_sound _ (fun p g => Shows g (s p)) (fun p g => Shows g (s' p))); [exact D|].
    intros p g S. specialize (H p). unfold Follows in H. destruct (lookup p (roles a)).
    - destruct H as (l & P & H). exact (exists_then (played_sound D S P) (settle_sound H depth)).
    - rewrite H. now apply transferred_sound.
  Qed.

  (** * Sets of views *)

  Definition view_key (v : view) : positive :=
    let cells := fold_right (fun (c : name * range) k =>
      match snd c with Some (z, _) => xO (push_z z k) | None => xI k end) in
    fold_right (fun '(_, (places, variables)) k => cells (cells k variables) places) xH v.

  Fixpoint same_list {A} (same : A -> A -> bool) (l m : list (name * A)) : bool :=
    match l, m with
    | [], [] => true
    | (x, a) :: l, (y, b) :: m => Pos.eqb x y &&& same a b &&& same_list same l m
    | _, _ => false
    end.

  Definition same_table : table -> table -> bool := same_list (fun r t : range =>
    match r, t with Some (a, b), Some (c, d) => (a =? c) &&& (b =? d) | None, None => true | _, _ => false end).

  Definition contains (set : trie view) (v : view) : bool :=
    match get (view_key v) set with
    | Some w => same_list (fun g h : glimpse => same_table (fst g) (fst h) &&& same_table (snd g) (snd h)) v w
    | None => false
    end.

  Lemma same_list_sound {A} (same : A -> A -> bool) : (forall a b, same a b = true -> a = b) ->
    forall l m, same_list same l m = true -> l = m.
  Proof.
    intro H. induction l as [|[x a] l IH]; intros [|[y b] m]; try easy.
    now intros [[->%Pos.eqb_eq ->%H]%both ->%IH]%both.
  Qed.

  Lemma contains_sound set v : contains set v = true -> get (view_key v) set = Some v.
  Proof.
    assert (T : forall t u, same_table t u = true -> t = u).
    { apply same_list_sound. intros [[]|] [[]|]; try easy. now intros [->%Z.eqb_eq ->%Z.eqb_eq]%both. }
    unfold contains. destruct (get _ set); [|easy]. intro H. f_equal. symmetry. revert H.
    apply same_list_sound. intros [] []. simpl. now intros [->%T ->%T]%both.
  Qed.

  Fixpoint throughout (f : view -> bool) (set : trie view) : bool :=
    match set with
    | Leaf => true
    | Node zero here one =>
        match here with Some v => f v | None => true end &&& throughout f zero &&& throughout f one
    end.

  Definition Within (set : trie view) (s : state) := exists k v, get k set = Some v /\ Depicts v s.

  Lemma throughout_sound {f set s} :
    throughout f set = true -> Within set s -> exists v, f v = true /\ Depicts v s.
  Proof.
    intros T (k & v & G & D). exists v. split; [|easy]. revert k G.
    induction set; intros k G; [now destruct k|]. apply both in T as [[H ?]%both ?].
    destruct k; simpl in G; [now apply IHset2 with k | now apply IHset1 with k | now subst].
  Qed.

  (** Finds at most [size] views. Nothing rests on this: [is_closed] tests the result. *)
  Definition explore (f : focus) (size : positive) : trie view :=
    let add := fold_right (fun v '(set, pending) =>
      let k := view_key v in match get k set with Some _ => (set, pending) | None => (put k v set, v :: pending) end) in
    let expand '(set, pending) := match pending with [] => (set, []) | v :: rest => add (set, rest) (next v) end in
    fst (Pos.iter expand (add (Leaf, []) (firsts f)) size).

  Definition is_closed f set : bool :=
    forallb (contains set) (firsts f) &&& throughout (fun v => forallb (contains set) (next v)) set.

  Theorem closed_sound f set s : is_closed f set = true -> Reachable N s -> Within set s.
  Proof.
    assert (C : forall vs s, forallb (contains set) vs = true -> Exists (fun v => Depicts v s) vs -> Within set s).
    { intros vs t F (v & I%(each F)%contains_sound & D)%Exists_exists. now exists (view_key v), v. }
    intros [F T]%both. induction 1 as [|s s' _ IH H]; [eauto using firsts_sound|].
    destruct (throughout_sound T IH) as (v & ? & ?). eauto using next_sound.
  Qed.
End Search.
