(** A checker for proofs that some expressions cannot all be true: learned clauses, each derived by
    unit propagation over ranges of values and by cutting planes. *)

From Coq Require Import ZArith Lia.
Require Import Semantics.

(** Unlike [&&] and [||], these skip their second operand when they are run. *)
Notation "a &&& b" := (if a then b else false) (at level 40, left associativity).
Notation "a ||| b" := (if a then true else b) (at level 50, left associativity).

Lemma both (a b : bool) : a &&& b = true -> a = true /\ b = true.
Proof. now destruct a. Qed.

Lemma either (a b : bool) : a ||| b = true -> a = true \/ b = true.
Proof. destruct a; auto. Qed.

Lemma each {A} {f : A -> bool} {l x} : forallb f l = true -> In x l -> f x = true.
Proof. intro H. now apply forallb_forall. Qed.

Lemma lookup_in {A} {x} {table : list (name * A)} {a} : lookup x table = Some a -> In (x, a) table.
Proof.
  induction table as [|[y b] rest IH]; simpl; [easy|].
  destruct (Pos.eqb_spec x y); [left; congruence | auto].
Qed.

Lemma among_in x xs : among x xs = true <-> In x xs.
Proof.
  unfold among. rewrite existsb_exists. split.
  - now intros (y & H & ->%Pos.eqb_eq).
  - exists x. now rewrite Pos.eqb_refl.
Qed.

Lemma truth_b2z b : truth (Z.b2z b) = b.
Proof. now destruct b. Qed.

(** * Tables with binary keys *)

Inductive trie A := Leaf | Node (zero : trie A) (here : option A) (one : trie A).
Arguments Leaf {A}. Arguments Node {A}.

Fixpoint get {A} (k : positive) (t : trie A) : option A :=
  match t with
  | Leaf => None
  | Node zero here one => match k with xH => here | xO k => get k zero | xI k => get k one end
  end.

Fixpoint put {A} (k : positive) (a : A) (t : trie A) : trie A :=
  let '(zero, here, one) := match t with Leaf => (Leaf, None, Leaf) | Node z h o => (z, h, o) end in
  match k with
  | xH => Node zero (Some a) one
  | xO k => Node (put k a zero) here one
  | xI k => Node zero here (put k a one)
  end.

Definition Every {A} (P : A -> Prop) (t : trie A) := forall k a, get k t = Some a -> P a.

Lemma every_leaf {A} (P : A -> Prop) : Every P Leaf.
Proof. now intros []. Qed.

Lemma every_put {A} (P : A -> Prop) k a t : P a -> Every P t -> Every P (put k a t).
Proof.
  intros Ha Ht j b H. assert (G : b = a \/ get j t = Some b); [|destruct G as [->|]; eauto].
  clear Ha Ht. revert j t H.
  induction k; intros [j|j|] [|z h o]; simpl; intro H; auto; try (left; congruence);
    try apply IHk in H; auto; destruct j; simpl in H; auto.
Qed.

(** Prefix codes, to make keys. Nothing rests on their being one to one. *)
Fixpoint push (p k : positive) : positive :=
  match p with xH => xO k | xO p => xI (xO (push p k)) | xI p => xI (xI (push p k)) end.

Definition push_z (z : Z) k :=
  match z with 0 => xO k | Zpos p => xI (xO (push p k)) | Zneg p => xI (xI (push p k)) end.

(** * Substitution *)

Section Substitution.
  Context {V W : Type} (places variables : V -> expr W) (choices : name -> expr W).

  Fixpoint subst (e : expr V) : expr W :=
    match e with
    | Num z => Num z | Marked v => places v | Value v => variables v | Any k => choices k
    | Op o a b => Op o (subst a) (subst b)
    | If c a b => If (subst c) (subst a) (subst b)
    end.

  Lemma subst_eval any s any' s' e :
    (forall v, eval any' s' (places v) = Z.b2z (marked s v)) ->
    (forall v, eval any' s' (variables v) = value s v) ->
    (forall k, eval any' s' (choices k) = any k) ->
    eval any' s' (subst e) = eval any s e.
  Proof. intros. induction e; simpl; rewrite ?IHe1, ?IHe2, ?IHe3; auto. Qed.
End Substitution.

Lemma truth_not {V} any s (e : expr V) : truth (eval any s (Not e)) = negb (truth (eval any s e)).
Proof. simpl. now destruct (truth (eval any s e)). Qed.

Lemma truth_all {V A} any s (f : A -> expr V) g l :
  (forall x, truth (eval any s (f x)) = g x) -> truth (eval any s (All (map f l))) = forallb g l.
Proof. intro H. induction l; simpl; [easy|]. rewrite H. now destruct (g a). Qed.

Lemma truth_either {V A} any s (f : A -> expr V) g l :
  (forall x, truth (eval any s (f x)) = g x) -> truth (eval any s (Either (map f l))) = existsb g l.
Proof. intro H. induction l; simpl; [easy|]. rewrite H. now destruct (g a). Qed.

(** * Ranges *)

Definition range := option (Z * Z).
Definition exactly z : range := Some (z, z).
Definition within (r : range) z := match r with Some (lo, hi) => lo <= z <= hi | None => True end.

Definition decided (r : range) : option bool :=
  match r with
  | Some (0, 0) => Some false
  | Some (Zpos _, _) | Some (_, Zneg _) => Some true
  | _ => None
  end.

Definition surely (b : bool) r := match decided r with Some c => eqb b c | None => false end.

Lemma decided_sound {r z b} : within r z -> decided r = Some b -> truth z = b.
Proof.
  destruct r as [[[|lo|lo] [|hi|hi]]|]; simpl; intros [H G] [= <-] || easy;
    destruct z; easy.
Qed.

Lemma surely_sound {r z b} : within r z -> surely b r = true -> truth z = b.
Proof.
  unfold surely. destruct (decided r) eqn:E; [|easy]. intros H ->%eqb_prop.
  exact (decided_sound H E).
Qed.

Definition judge (yes no : bool) : range :=
  if yes then exactly 1 else if no then exactly 0 else Some (0, 1).

Lemma judge_sound (yes no b : bool) :
  (yes = true -> b = true) -> (no = true -> b = false) -> within (judge yes no) (Z.b2z b).
Proof. destruct yes, no, b; simpl; intros H G; try easy; (now discriminate H) || now discriminate G. Qed.

Definition combine_ranges (o : operator) (x y : range) : range :=
  match x, y with
  | Some (a, b), Some (c, d) =>
      if (a =? b) &&& (c =? d) then exactly (apply o a c) else
      match o with
      | Plus => Some (a + c, b + d)
      | Minus => Some (a - d, b - c)
      | Less => judge (b <? c) (d <=? a)
      | AtMost => judge (b <=? c) (d <? a)
      | Equal => judge false ((b <? c) || (d <? a))
      | _ => None
      end
  | _, _ => match o with Less | AtMost | Equal => judge false false | _ => None end
  end.

Lemma within_exactly z : within (exactly z) z.
Proof. split; apply Z.le_refl. Qed.

Lemma combine_sound o x y u v : within x u -> within y v -> within (combine_ranges o x y) (apply o u v).
Proof.
  assert (U : within (match o with Less | AtMost | Equal => judge false false | _ => None end) (apply o u v))
    by (destruct o; try exact I; now apply judge_sound).
  destruct x as [[a b]|], y as [[c d]|]; try (intros _ _; exact U). clear U.
  intros [] []. unfold combine_ranges. destruct ((a =? b) &&& (c =? d)) eqn:E.
  - apply both in E as [<-%Z.eqb_eq <-%Z.eqb_eq].
    rewrite (Z.le_antisymm u a), (Z.le_antisymm v c) by easy. apply within_exactly.
  - clear E. destruct o; try exact I; try (simpl; lia); apply judge_sound; try easy;
      rewrite ?orb_true_iff, ?Z.ltb_lt, ?Z.leb_le, ?Z.ltb_ge, ?Z.leb_gt, ?Z.eqb_neq; lia.
Qed.

Definition hull (x y : range) : range :=
  match x, y with Some (a, b), Some (c, d) => Some (Z.min a c, Z.max b d) | _, _ => None end.

Section Estimate.
  (** [known] is asked about variables and comparisons. *)
  Context {V : Type} (known : expr V -> range).

  Fixpoint estimate (e : expr V) : range :=
    match e with
    | Num z => exactly z
    | Marked _ => match known e with None => judge false false | r => r end
    | Value _ => known e
    | Any _ => None
    | Op o a b =>
        match (match o with Less | AtMost | Equal => known e | _ => None end) with
        | None => combine_ranges o (estimate a) (estimate b)
        | r => r
        end
    | If c a b =>
        match decided (estimate c) with
        | Some true => estimate a
        | Some false => estimate b
        | None => hull (estimate a) (estimate b)
        end
    end.

  Lemma estimate_sound any s :
    (forall e, within (known e) (eval any s e)) -> forall e, within (estimate e) (eval any s e).
  Proof.
    intros K e. pose proof (K e) as Ke. revert Ke. induction e; intro Ke; cbn [estimate]; auto.
    - apply within_exactly.
    - destruct (known _); [easy | apply judge_sound; discriminate].
    - exact I.
    - pose proof (combine_sound o _ _ _ _ (IHe1 (K _)) (IHe2 (K _))).
      destruct o; try assumption; destruct (known (Op _ e1 e2)); assumption.
    - specialize (IHe1 (K _)). specialize (IHe2 (K _)). specialize (IHe3 (K _)). clear K Ke. cbn [eval].
      destruct (decided _) as [b|] eqn:E; [rewrite (decided_sound IHe1 E); now destruct b|]. clear E IHe1.
      destruct (estimate e2) as [[]|], (estimate e3) as [[]|]; simpl in *; auto.
      destruct (truth _); lia.
  Qed.
End Estimate.

(** * Proofs *)

Definition literal V := (expr V * bool)%type.

(** An inequality [sum >= 0]. *)
Inductive cut V :=
| Fact (comparison : expr V) (reversed : bool) (* only an equation can be reversed *)
| Mix (j : positive) (a : cut V) (k : positive) (b : cut V).
Arguments Fact {V}. Arguments Mix {V}.

(** Why the literals that are known cannot all be true. *)
Inductive reason V :=
| Given (position : positive) (* the hypotheses and then the learned clauses, from 1 *)
| Order (a b : expr V)
| Division (a : expr V) (k : Z)
| Arithmetic (c : cut V).
Arguments Given {V}. Arguments Order {V}. Arguments Division {V}. Arguments Arithmetic {V}.

(** The literals of [absurd] cannot all be true: they imply each of [steps], and then [last] fails. *)
Record lesson V := Learn {
  absurd : list (literal V); steps : list (literal V * reason V); last : reason V }.
Arguments Learn {V}. Arguments absurd {V}. Arguments steps {V}. Arguments last {V}.

Definition operator_code (o : operator) : positive :=
  match o with
  | Plus => 1 | Minus => 2 | Times => 3 | Quotient => 4 | Remainder => 5 | BitAnd => 6
  | BitOr => 7 | BitXor => 8 | Less => 9 | AtMost => 10 | Equal => 11
  end.

Section Checker.
  Context {V : Type} (same_name : V -> V -> bool) (push_name : V -> positive -> positive).
  Hypothesis same_name_sound : forall v w, same_name v w = true -> v = w.

  Fixpoint same (e f : expr V) : bool :=
    match e, f with
    | Num x, Num y => x =? y
    | Marked v, Marked w | Value v, Value w => same_name v w
    | Any j, Any k => Pos.eqb j k
    | Op o a b, Op p c d => Pos.eqb (operator_code o) (operator_code p) &&& same a c &&& same b d
    | If a b c, If x y z => same a x &&& same b y &&& same c z
    | _, _ => false
    end.

  Lemma same_sound e : forall f, same e f = true -> e = f.
  Proof.
    induction e; intros []; simpl; try discriminate; intro H;
      try apply both in H as [[H ?]%both ?]; f_equal; auto.
    - now apply Z.eqb_eq.
    - now apply Pos.eqb_eq.
    - destruct o, o0; reflexivity || discriminate H.
  Qed.

  Fixpoint key (e : expr V) (k : positive) : positive :=
    match e with
    | Num z => push 2 (push_z z k)
    | Marked v => push 1 (push_name v k)
    | Value v => push 3 (push_name v k)
    | Any j => push 4 (push j k)
    | Op o a b => push 5 (push (operator_code o) (key a (key b k)))
    | If c a b => push 6 (key c (key a (key b k)))
    end.

  Definition knowledge := trie (literal V).

  Definition recall (K : knowledge) (e : expr V) : range :=
    match e with
    | Marked _ | Op (Less | AtMost | Equal) _ _ =>
        match get (key e 1) K with
        | Some (f, b) => if same e f then exactly (Z.b2z b) else None
        | None => None
        end
    | _ => None
    end.

  Definition note (l : literal V) (K : knowledge) : knowledge := put (key (fst l) 1) l K.
  Definition opposite (l : literal V) : literal V := (fst l, negb (snd l)).

  (** A sum of multiples of expressions, and a constant. *)
  Definition sum := (list (Z * expr V) * Z)%type.

  Fixpoint insert (k : Z) (e : expr V) (terms : list (Z * expr V)) :=
    match terms with
    | [] => [(k, e)]
    | (j, f) :: rest => if same e f then (k + j, f) :: rest else (j, f) :: insert k e rest
    end.

  (** [p + k * e] *)
  Fixpoint linear K (k : Z) (e : expr V) (p : sum) : sum :=
    let opaque := (insert k e (fst p), snd p) in
    match e with
    | Num z => (fst p, k * z + snd p)
    | Op Plus a b => linear K k a (linear K k b p)
    | Op Minus a b => linear K k a (linear K (- k) b p)
    | Op Times a (Num z) => linear K (k * z) a p
    | If c a b =>
        match decided (estimate (recall K) c) with
        | Some true => linear K k a p
        | Some false => linear K k b p
        | None => opaque
        end
    | _ => opaque
    end.

  Definition add_multiple (k : Z) (q p : sum) : sum :=
    (fold_right (fun '(j, e) => insert (k * j) e) (fst p) (fst q), k * snd q + snd p).

  Definition tighten (p : sum) : sum :=
    let g := fold_right (fun t => Z.gcd (fst t)) 0 (fst p) in
    if (0 <? g) &&& forallb (fun t => fst t =? g * (fst t / g)) (fst p)
    then (map (fun t => (fst t / g, snd t)) (fst p), snd p / g) else p.

  Definition stated K (e : expr V) (reversed : bool) : sum :=
    let gap a b k := linear K 1 b (linear K (-1) a ([], k)) in
    match decided (estimate (recall K) e), e with
    | Some true, Op Less a b => gap a b (-1)
    | Some false, Op Less a b => gap b a 0
    | Some true, Op AtMost a b => gap a b 0
    | Some false, Op AtMost a b => gap b a (-1)
    | Some true, Op Equal a b => if reversed then gap b a 0 else gap a b 0
    | _, _ => ([], 0)
    end.

  Fixpoint derive K (c : cut V) : sum :=
    tighten match c with
    | Fact e reversed => stated K e reversed
    | Mix j a k b => add_multiple (Zpos j) (derive K a) (add_multiple (Zpos k) (derive K b) ([], 0))
    end.

  Definition order (a b : expr V) := Either [Op Equal a b; Op Less a b; Op Less b a].

  Definition division (a : expr V) (k : Z) :=
    let r := Op Remainder a (Num k) in
    All [Op Equal a (Op Plus (Op Times (Op Quotient a (Num k)) (Num k)) r);
         If (Op Less a (Num 0))
            (All [Op Less (Num (- Z.abs k)) r; Op AtMost r (Num 0)])
            (All [Op AtMost (Num 0) r; Op Less r (Num (Z.abs k))])].

  Definition fails (H : trie (expr V)) K (r : reason V) : bool :=
    let is_false e := surely false (estimate (recall K) e) in
    match r with
    | Given n => match get n H with Some e => is_false e | None => false end
    | Order a b => is_false (order a b)
    | Division a k => truth k &&& is_false (division a k)
    | Arithmetic c => let p := derive K c in forallb (fun t => fst t =? 0) (fst p) &&& (snd p <? 0)
    end.

  Fixpoint propagates H K (steps : list (literal V * reason V)) (last : reason V) : bool :=
    match steps with
    | [] => fails H K last
    | (l, r) :: rest => fails H (note (opposite l) K) r &&& propagates H (note l K) rest last
    end.

  Definition denial (ls : list (literal V)) : expr V :=
    Not (All (map (fun l : literal V => if snd l then fst l else Not (fst l)) ls)).

  Fixpoint learns H (n : positive) K (lessons : list (lesson V)) : bool :=
    match lessons with
    | [] => false
    | Learn ls steps last :: rest =>
        propagates H (fold_right note K ls) steps last &&&
        match ls with
        | [] => true
        | [l] => learns H n (note (opposite l) K) rest
        | _ => learns (put n (denial ls) H) (Pos.succ n) K rest
        end
    end.

  Fixpoint load (hypotheses : list (expr V)) H n (lessons : list (lesson V)) : bool :=
    match hypotheses with
    | [] => learns H n Leaf lessons
    | e :: rest => load rest (put n e H) (Pos.succ n) lessons
    end.

  Definition refutes hypotheses lessons := load hypotheses Leaf 1%positive lessons.

  Fixpoint refutes_each (goals : list (list (expr V))) (proofs : list (list (lesson V))) :=
    match goals, proofs with
    | [], _ => true
    | goal :: goals, proof :: proofs => refutes goal proof &&& refutes_each goals proofs
    | _, [] => false
    end.

  Variables (any : name -> Z) (s : store V).
  Notation val := (eval any s).
  Let True_ (e : expr V) := truth (val e) = true.
  Let Right (l : literal V) := truth (val (fst l)) = snd l.

  Lemma recall_sound K e : Every Right K -> within (estimate (recall K) e) (val e).
  Proof.
    intro HK. apply estimate_sound. clear e. intro e.
    assert (G : (exists b, val e = Z.b2z b) -> within match get (key e 1) K with
      | Some (f, b) => if same e f then exactly (Z.b2z b) else None | None => None end (val e)).
    { intros [c Hc]. destruct (get _ K) as [[f b]|] eqn:E; [|exact I].
      destruct (same e f) eqn:S; [|exact I]. apply same_sound in S as <-. apply HK in E.
      unfold Right in E. simpl in E. rewrite Hc, truth_b2z in *. subst. apply within_exactly. }
    destruct e as [| | | |[]|]; try exact I; apply G; simpl; eauto.
  Qed.

  Let total := fold_right (fun (t : Z * expr V) z => fst t * val (snd t) + z) 0.
  Let worth (p : sum) := total (fst p) + snd p.

  Lemma insert_total k e terms : total (insert k e terms) = k * val e + total terms.
  Proof.
    induction terms as [|[j f] rest IH]; simpl; [easy|].
    destruct (same e f) eqn:S; simpl; [apply same_sound in S as -> | rewrite IH]; ring.
  Qed.

  Lemma linear_worth K e : Every Right K -> forall k p, worth (linear K k e p) = k * val e + worth p.
  Proof.
    intro HK.
    assert (O : forall e k p, worth (insert k e (fst p), snd p) = k * val e + worth p)
      by (intros; unfold worth; simpl; rewrite insert_total; ring).
    induction e; intros j p; try apply O.
    - unfold worth. simpl. ring.
    - destruct o; try apply O; [| |destruct e2; try apply O]; cbn [linear];
        rewrite IHe1, ?IHe2; simpl; ring.
    - cbn [linear]. destruct (decided _) as [b|] eqn:E; [|apply O].
      simpl val. rewrite (decided_sound (recall_sound _ _ HK) E). now destruct b.
  Qed.

  Lemma add_multiple_worth k q p : worth (add_multiple k q p) = k * worth q + worth p.
  Proof.
    destruct q as [terms c]. unfold worth, add_multiple. simpl.
    induction terms as [|[j e] rest IH]; simpl; [ring|].
    rewrite insert_total, <- Z.add_assoc, IH. ring.
  Qed.

  Lemma tighten_sound p : 0 <= worth p -> 0 <= worth (tighten p).
  Proof.
    unfold tighten. generalize (fold_right (fun t : Z * expr V => Z.gcd (fst t)) 0 (fst p)). intro g.
    destruct (Z.ltb_spec 0 g) as [G|]; [|easy]. destruct (forallb _ _) eqn:E; [|easy].
    unfold worth. simpl.
    assert (T : total (fst p) = total (map (fun t => (fst t / g, snd t)) (fst p)) * g).
    { induction (fst p) as [|t rest IH]; simpl in *; [easy|].
      apply andb_prop in E as [E%Z.eqb_eq F]. rewrite (IH F). rewrite E at 1. ring. }
    rewrite T, <- Z.div_add_l by (now intros ->). intro. now apply Z.div_pos.
  Qed.

  Lemma derive_sound K c : Every Right K -> 0 <= worth (derive K c).
  Proof.
    intro HK. induction c as [e reversed|]; apply tighten_sound.
    - unfold stated. destruct (decided (estimate (recall K) e)) as [b|] eqn:E; [|apply Z.le_refl].
      apply (decided_sound (recall_sound _ _ HK)) in E.
      destruct b, e as [| | | |[] x y|]; try apply Z.le_refl; simpl in E; rewrite truth_b2z in E;
        try destruct reversed; rewrite !linear_worth by easy;
        rewrite ?Z.ltb_lt, ?Z.leb_le, ?Z.ltb_ge, ?Z.leb_gt, ?Z.eqb_eq in E;
        unfold worth; cbn [fst snd total fold_right]; clear - E; lia.
    - rewrite !add_multiple_worth. repeat apply Z.add_nonneg_nonneg; try apply Z.mul_nonneg_nonneg; easy.
  Qed.

  Lemma order_true a b : True_ (order a b).
  Proof.
    unfold True_. simpl. rewrite !truth_b2z.
    destruct (Z.lt_total (val a) (val b)) as [->%Z.ltb_lt|[->%Z.eqb_eq| ->%Z.ltb_lt]];
      repeat destruct (_ =? _) || destruct (_ <? _); easy.
  Qed.

  Lemma division_true a k : k <> 0 -> True_ (division a k).
  Proof.
    intro Hk. unfold True_. simpl. rewrite !truth_b2z. generalize (val a). intro x.
    rewrite Z.mul_comm, <- Z.quot_rem', Z.eqb_refl.
    pose proof (proj1 (Z.abs_lt _ _) (Z.rem_bound_abs x k Hk)) as [->%Z.ltb_lt ->%Z.ltb_lt].
    destruct (Z.ltb_spec x 0) as [L%Z.lt_le_incl|L].
    - now rewrite (proj2 (Z.leb_le _ _) (Z.rem_nonpos x k Hk L)).
    - now rewrite (proj2 (Z.leb_le _ _) (Z.rem_nonneg x k Hk L)).
  Qed.

  Lemma fails_sound H K r : Every True_ H -> Every Right K -> fails H K r = true -> False.
  Proof.
    intros HH HK.
    assert (F : forall e, True_ e -> surely false (estimate (recall K) e) = true -> False).
    { intros e T G%(surely_sound (recall_sound _ _ HK)). unfold True_ in T. congruence. }
    destruct r; cbn [fails].
    - destruct (get _ H) eqn:E; [eauto | easy].
    - apply F, order_true.
    - intros [G E]%both. revert E. apply F, division_true. now intros ->.
    - pose proof (derive_sound K c HK) as G. intros [Z C%Z.ltb_lt]%both. unfold worth in G.
      replace (total (fst (derive K c))) with 0 in G; [now apply Z.le_ngt in G|]. clear G.
      induction (fst (derive K c)); simpl in *; [easy|].
      apply andb_prop in Z as [->%Z.eqb_eq Z]. auto.
  Qed.

  Lemma by_contradiction l : (Right (opposite l) -> False) -> Right l.
  Proof. unfold Right. simpl. destruct (truth _), (snd l); simpl; tauto. Qed.

  Lemma propagates_sound H steps last : Every True_ H ->
    forall K, Every Right K -> propagates H K steps last = true -> False.
  Proof.
    intro HH. induction steps as [|[l r] rest IH]; intros K HK; [now apply fails_sound|].
    intros [F P]%both. revert P. apply IH, every_put; [|easy].
    apply by_contradiction. intro. revert F. now apply fails_sound, every_put.
  Qed.

  Lemma learns_sound lessons :
    forall H n K, Every True_ H -> Every Right K -> learns H n K lessons = true -> False.
  Proof.
    induction lessons as [|[ls steps last] rest IH]; intros H n K HH HK; [easy|].
    intros [P L]%both.
    assert (A : Forall Right ls -> False).
    { intro F. revert P. apply propagates_sound; [easy|]. clear L.
      induction F; simpl; [|apply every_put]; easy. }
    assert (D : True_ (denial ls)).
    { set (is_right (l : literal V) := eqb (truth (val (fst l))) (snd l)).
      unfold True_, denial. rewrite truth_not, (truth_all _ _ _ is_right).
      - destruct (forallb is_right ls) eqn:E; [|easy]. destruct A. apply Forall_forall.
        intros l Hl. exact (eqb_prop _ _ (each E Hl)).
      - intros [e []]; unfold is_right; cbn [fst snd]; rewrite ?truth_not; now destruct (truth (val e)). }
    destruct ls as [|l [|]]; [auto| |]; revert L; apply IH; auto; apply every_put; auto.
    apply by_contradiction. destruct l as [e []]; intro; apply A; now repeat constructor.
  Qed.

  Theorem refutes_sound hypotheses lessons :
    refutes hypotheses lessons = true -> Forall (fun e => truth (val e) = true) hypotheses -> False.
  Proof.
    intros R F. revert R. unfold refutes. generalize (every_leaf True_).
    generalize (@Leaf (expr V)), 1%positive.
    induction F; intros T n HT; simpl; [apply learns_sound; auto using every_leaf|].
    now apply IHF, every_put.
  Qed.

  Lemma refutes_each_sound goals : forall proofs goal, refutes_each goals proofs = true ->
    In goal goals -> Forall (fun e => truth (val e) = true) goal -> False.
  Proof.
    induction goals as [|g goals IH]; intros [|proof proofs] goal; try easy.
    intros [R E]%both [<-|I]; [exact (refutes_sound _ _ R) | exact (IH _ _ E I)].
  Qed.
End Checker.
