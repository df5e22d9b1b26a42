use syk_prompt::repeats;

/// An earlier note, rewordings of it, and other notes on the same code.
struct Family {
    earlier: &'static str,
    repeats: &'static [&'static str],
    passes: &'static [&'static str],
}

const FAMILIES: [Family; 6] = [
    Family {
        earlier: "In cart.py, `Cart.total` is stored beside `items`, so `add` and `remove` must \
            each remember to adjust it, and any new method that forgets leaves the total wrong. \
            The total must always match the items. Drop the field and compute it from `items`.",
        repeats: &[
            "`Cart.total` in cart.py duplicates what `items` already says. Every mutation has to \
             update it by hand or it drifts. Derive the total from `items` instead.",
            "cart.py still keeps a running `total` next to `items`; miss one update in `add` or \
             `remove` and checkout shows a stale sum. Make `total` a computed property.",
            "The Cart class caches total separately from items, which goes stale when a method \
             forgets to update it. Calculate it on demand.",
            "`total` and `items` are two copies of one fact, kept in sync manually. Replace the \
             stored value with a `compute_total()` method that sums `items`.",
        ],
        passes: &[
            "`Cart.total` is now computed, but `discounted_total` in cart.py is stored beside \
             `items`, so `apply_coupon` must remember to adjust it. Compute it from `items` too.",
            "In cart.py, `Cart.count` is stored beside `items`, so `add` and `remove` must each \
             remember to adjust it, and any new method that forgets leaves the count wrong. The \
             count must always match the items. Drop the field and compute it from `items`.",
            "In cart.py, `Cart` stores `count` beside `items`, so `add` and `remove` must each \
             remember to adjust it, and any new method that forgets leaves it wrong. Drop the field \
             and compute it from `items`.",
            "`Cart.add` in cart.py treats the SKU \"GIFT\" as free through a special branch, so \
             the next free product needs another. Put the price on the item.",
            "`remove` in cart.py raises when the product is absent from `items`, so a double \
             click on the button crashes the page. Ignore unknown products.",
            "`Cart.total` in cart.py is a float, so ten `items` at 0.10 come to 0.9999 and the \
             payment is refused. Count in whole cents.",
            "In order.py, `Order.total` is stored beside `items`, so `add` and `remove` must \
             each remember to adjust it. Drop the field and compute it from `items`.",
        ],
    },
    Family {
        earlier: "sync() sends only adds and edits, and a delete only changes the local list, so \
            an item deleted offline comes back on the next sync. Offline changes must match after \
            reconnecting. Record deletes as operations too, so sync reads one operation log.",
        repeats: &[
            "An item removed while offline reappears after sync(), because removal touches only \
             the local list and is never sent. Log deletions as operations, like adds and edits.",
            "Deletes never reach the server: sync() pushes adds and edits alone, so offline \
             deletions are resurrected. Put all three in a single operation log.",
        ],
        passes: &[
            "Deletes are now in the operation log, but sync() clears `pending_ops` before the \
             server answers, so a failed request loses every offline change. Clear it after.",
            "sync() works only if login() ran first and set a global, and otherwise uploads as \
             nobody. Pass the session in.",
            "sync() retries forever when the server answers 400, so one bad item blocks the \
             rest. Give up on client errors.",
        ],
    },
    Family {
        earlier: "`Job` in job.rs has `is_running`, `is_done` and `is_failed`, which can spell a \
            job that is both done and running. Each transition must remember to clear the others. \
            Use one enum.",
        repeats: &[
            "The three booleans `is_running`, `is_done` and `is_failed` allow contradictory \
             combinations unless every transition resets the rest. A `JobState` enum rules them \
             out.",
            "job.rs models a `Job`'s status with separate flags (`is_done`, `is_failed`), so \
             impossible states exist whenever a transition forgets one. Replace them with an enum.",
        ],
        passes: &[
            "`JobState` replaced the flags, but `Job.error` is still a separate `Option`, so a \
             done job can carry an error. Move it into `JobState::Failed`.",
            "`Job` in job.rs writes to disk inside `is_done`, so merely polling the status \
             touches the file. Save in the worker.",
        ],
    },
    Family {
        earlier: "cart.py 里的 `total` 和 `items` 保存了同一个事实，每次增删商品都要记得手动更新 \
            `total`，一旦漏掉，总价就会出错。总价必须与商品一致，建议删掉这个字段，改为从 `items` 计算。",
        repeats: &[
            "`total` 是 `items` 的冗余副本，任何修改商品的地方忘记同步，总价就对不上。应当去掉它，\
             需要时根据 `items` 算出总价。",
            "cart.py 仍然單獨儲存 `total`，必須手動與 `items` 保持一致，遺漏一處就會不一致。請改成由 \
             `items` 推導。",
        ],
        passes: &[
            "cart.py 的 `total` 用浮点数累加 `items` 的价格，十件 0.1 元的商品会得到 0.9999，导致支付被\
             拒绝。请改用整数分。",
            "`total` 已改为计算得出，但新的 `discount_cache` 又保存了一份折扣，`apply_coupon` 必须记得\
             手动更新。建议同样从 `items` 计算。",
        ],
    },
    Family {
        earlier: "En cart.py, `total` se guarda junto a `items`, así que cada método debe \
            acordarse de actualizarlo y, si uno lo olvida, el importe queda incorrecto. Elimina el \
            campo y calcúlalo a partir de `items`.",
        repeats: &[
            "`total` duplica lo que ya dice `items`: hay que mantenerlo a mano y se desincroniza \
             en cuanto alguien olvide hacerlo. Conviene derivar el importe de `items`.",
            "cart.py sigue almacenando `total` aparte de `items`; un método que no lo actualice \
             deja un valor obsoleto. Mejor calcularlo cuando se necesite.",
        ],
        passes: &[
            "En cart.py, `total` suma los precios de `items` como flotantes, de modo que diez \
             artículos de 0,10 dan 0,9999 y el pago se rechaza. Usa céntimos enteros.",
        ],
    },
    Family {
        earlier: "`render` in export.ts special-cases the format \"csv\", so each new format needs \
            another branch in general code. Let each `Exporter` supply its own header.",
        repeats: &[
            "export.ts hardcodes a check for \"csv\" inside `render`; adding formats means more \
             branches there. Move the header into the `Exporter`.",
        ],
        passes: &[
            "`render` in export.ts works only if the `Exporter` was opened first, and writes \
             nothing otherwise. Open it in the constructor.",
        ],
    },
];

#[test]
fn a_reworded_note_is_a_repeat() {
    let missed = FAMILIES.iter().flat_map(|family| {
        family.repeats.iter().chain([&family.earlier]).filter(|note| !repeats(note, family.earlier))
    });
    assert_eq!(missed.collect::<Vec<_>>(), [&""; 0]);
}

#[test]
fn a_revision_or_another_flaw_in_the_same_code_is_not() {
    let withheld = FAMILIES
        .iter()
        .flat_map(|family| family.passes.iter().filter(|note| repeats(note, family.earlier)));
    assert_eq!(withheld.collect::<Vec<_>>(), [&""; 0]);
}
