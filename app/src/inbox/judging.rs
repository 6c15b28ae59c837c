//! Where people have the last word on a class: its nature, and what belongs in it.

use leptos::prelude::*;
use nixie_domain::{Action, Actor, Class, ClassId};

use crate::{
    error::Answer,
    ui::{Mutation, TextBox, link},
};

#[server(prefix = "/forms", endpoint = "overrule")]
async fn overrule(class: ClassId, nature: String, reason: String) -> Answer<()> {
    let (engine, actor) = crate::request::asker()?;
    let permanent = (nature != "guess").then_some(nature == "permanent");
    engine.overrule(&actor, class, permanent, &reason).await?;
    Ok(())
}

#[server(prefix = "/forms", endpoint = "merge")]
async fn merge(class: ClassId, into: ClassId, reason: String) -> Answer<()> {
    let (engine, actor) = crate::request::asker()?;
    engine.merge(&actor, class, into, &reason).await?;
    leptos_axum::redirect(&format!("/classes/{into}"));
    Ok(())
}

#[server(prefix = "/forms", endpoint = "unmerge")]
async fn unmerge(class: ClassId) -> Answer<()> {
    let (engine, actor) = crate::request::asker()?;
    engine.unmerge(&actor, class, "").await?;
    Ok(())
}

#[derive(Clone, Copy)]
pub struct Judging {
    overrule: Mutation<Overrule>,
    merge: Mutation<Merge>,
    unmerge: Mutation<Unmerge>,
}

impl Judging {
    pub fn new() -> Self {
        Self {
            overrule: Mutation::new(),
            merge: Mutation::new(),
            unmerge: Mutation::new(),
        }
    }

    pub fn nature_card(self, actor: &Actor, class: &Class) -> AnyView {
        let (overrule, allowed, id) = (self.overrule, actor.may(Action::Overrule), class.id);
        let ruled = class
            .nature
            .as_ref()
            .is_some_and(|nature| nature.by.is_some());
        let permanent = class.nature.as_ref().is_some_and(|nature| nature.permanent);
        let told = match class.nature.clone() {
            Some(nature) => {
                let source = nature.by.as_ref().map_or(", by Nixie's guess: ".into(), |by| format!(", says {by}: "));
                view! { <p><strong>{nature.word()}</strong> {source} {nature.reason}</p> <p class="quiet">{nature.advice}</p> }.into_any()
            }
            None => view! { <p class="quiet">"Nixie cannot tell whether another try would succeed."</p> }.into_any(),
        };
        view! {
            <section class="card" aria-label="Transient or permanent">
                <h2>"Transient or permanent"</h2>
                {told}
                <details>
                    <summary>"Overrule…"</summary>
                    <ActionForm action=overrule.action node_ref=overrule.form attr:class="stack">
                        <input type="hidden" name="class" value=id.to_string() />
                        <label>
                            "These failures are"
                            <select name="nature">
                                <option value="permanent">"Permanent"</option>
                                <option value="transient" selected=permanent>"Transient"</option>
                                {ruled.then(|| view! { <option value="guess">"Whatever Nixie guesses"</option> })}
                            </select>
                        </label>
                        <TextBox label="How you know" name="reason" required=!ruled disabled=allowed.is_err() />
                        {overrule.outcome()}
                        {overrule.button("Overrule", "", allowed)}
                    </ActionForm>
                </details>
            </section>
        }
        .into_any()
    }

    /// `others` are the classes that it can be merged into, and `merged` those that were merged into it.
    pub fn grouping_card(
        self,
        actor: &Actor,
        class: &Class,
        others: Vec<Class>,
        merged: Vec<Class>,
    ) -> AnyView {
        let (merge, allowed, id) = (self.merge, actor.may(Action::Merge), class.id);
        let merged = merged.into_iter().map(|part| view! {
            <div class="split">
                <span>"Includes " <a href=format!("/classes/{}", part.id)>{part.title}</a></span>
                {self.undo_form(actor, part.id)}
            </div>
        });
        let merged = merged.collect_view();
        let options = others.into_iter().filter(|other| other.id != id);
        let options: Vec<_> = options
            .map(|other| view! { <option value=other.id.to_string()>{other.title}</option> })
            .collect();
        let form = (!options.is_empty()).then(|| view! {
            <details>
                <summary>"Merge…"</summary>
                <ActionForm action=merge.action node_ref=merge.form attr:class="stack">
                    <input type="hidden" name="class" value=id.to_string() />
                    <p class="quiet">"Its messages, notes and hold go to the other class, as do later arrivals. This can be undone."</p>
                    <label>"Into" <select name="into" required><option value="">"Choose a class"</option>{options}</select></label>
                    <TextBox label="Why they are one" name="reason" disabled=allowed.is_err() />
                    {merge.outcome()}
                    {merge.button("Merge this class", "", allowed)}
                </ActionForm>
            </details>
        });
        view! {
            <section class="card" aria-label="Grouping">
                <h2>"Grouping"</h2>
                {merged}
                {self.unmerge.outcome()}
                {form}
                <a href=link("/rules", &[("queue", Some(class.queue.clone()))])>"Split or gather by a rule"</a>
            </section>
        }
        .into_any()
    }

    pub fn merged_notice(self, actor: &Actor, id: ClassId, into: ClassId) -> AnyView {
        view! {
            <div class="notice split plain" role="status">
                <span>"This class was merged into " <a href=format!("/classes/{into}")>"another"</a> ", which now has its messages."</span>
                {self.undo_form(actor, id)}
            </div>
            {self.unmerge.outcome()}
        }
        .into_any()
    }

    fn undo_form(self, actor: &Actor, id: ClassId) -> AnyView {
        let refusal = actor.may(Action::Merge).err().map(|why| why.to_string());
        view! {
            <ActionForm action=self.unmerge.action>
                <input type="hidden" name="class" value=id.to_string() />
                <button class="small" disabled=refusal.is_some() title=refusal>"Undo merge"</button>
            </ActionForm>
        }
        .into_any()
    }
}
