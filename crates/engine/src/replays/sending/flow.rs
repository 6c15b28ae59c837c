//! One step's run of waves. Each transaction records the outcomes that have come in and the next wave's intent.

use std::{collections::VecDeque, sync::Arc, time::Duration};

use nixie_domain::ReplayState;
use nixie_letters::Pointers;
use time::OffsetDateTime;
use tokio::time::{Instant, sleep, sleep_until, timeout_at};
use tokio_util::sync::CancellationToken;

use super::{
    Sender,
    dispatch::{self, Delivery, Flight},
    object_guard::ObjectGuard,
    outcomes,
    pacing::{self, LOOK_AGAIN, MAX_SENDING, Turn, WAVE_SECONDS},
    wave::Waves,
};
use crate::{
    Result,
    foundation::{
        backoff, progress,
        queues::{self, LockedQueue},
    },
    replays::store::{
        leases::{self, Lease},
        paces,
        runs::{self, Run},
    },
};

/// A step starts waves for this long. Then other replays get its place, and the next step's checks are made.
const STEP_LASTS: Duration = Duration::from_secs(5);

struct Flow<'a> {
    sender: &'a Sender,
    lease: Lease,
    stop: &'a CancellationToken,
    stage: i32,
    until: OffsetDateTime,
    /// What the backlog guard allows, or why nothing.
    room: Result<usize, String>,
    pointers: Arc<Pointers>,
    waves: Waves,
    /// Once false, the step only records what it has sent.
    may_launch: bool,
    in_air: VecDeque<Flight>,
    /// Outcomes that only this process knows so far.
    landed: Vec<Delivery>,
    /// The last wave's rate, and when that allows another.
    rate: f64,
    paid_until: Instant,
}

enum Next {
    /// For the oldest wave in the air, but at most until this time.
    Wait(Option<Instant>),
    Done,
}

impl Sender {
    /// Sends waves for as long as nothing makes the replay wait, and then gives the lease back.
    pub async fn send_when_allowed(
        &self,
        mut tx: LockedQueue,
        mut run: Run,
        lease: Lease,
        stop: &CancellationToken,
    ) -> Result<()> {
        let (stage, mut room) = (run.stage, Ok(MAX_SENDING));
        let (guards_objects, mut objects) = (self.guards_objects(&run), ObjectGuard::default());
        if guards_objects || run.plan.max_backlog.is_some() {
            tx.commit().await?;
            if guards_objects {
                objects = self.look_at_objects(&run).await?;
            }
            if let Some(bound) = run.plan.max_backlog {
                room = self.room_below(bound, &run).await;
            }
            let Some(latest) = runs::lock_leased(&self.db, lease).await? else {
                return Ok(());
            };
            (tx, run) = latest;
        }
        let pointers = queues::pointers_of(&mut tx, run.queue_id).await?;
        let mut flow = Flow {
            sender: self,
            lease,
            stop,
            stage,
            until: run.now + STEP_LASTS,
            room,
            pointers: Arc::new(pointers),
            waves: Waves::new(self, &run, objects),
            may_launch: true,
            in_air: VecDeque::new(),
            landed: vec![],
            rate: run.rate,
            paid_until: Instant::now(),
        };
        let mut next = flow.advance(tx, run).await?;
        let mut failures = 0;
        while let Next::Wait(wake) = next {
            flow.wait(wake).await;
            next = match flow.lock_and_advance().await {
                // Only this process knows these outcomes, so it does not give them up for a short outage.
                Err(error) if failures < 5 || !stop.is_cancelled() => {
                    tracing::warn!(%error, "cannot record a wave yet");
                    failures += 1;
                    flow.wind_down().await;
                    sleep(backoff::after(failures.min(3))).await;
                    Next::Wait(None)
                }
                next => next?,
            };
        }
        Ok(())
    }
}

impl Flow<'_> {
    async fn wait(&mut self, wake: Option<Instant>) {
        match wake {
            Some(wake) if self.in_air.is_empty() => sleep_until(wake).await,
            Some(wake) => timeout_at(wake, self.land()).await.unwrap_or(()),
            None => self.land().await,
        }
        // Waves that overlap a failure are judged with it, so that it is one setback and no success undoes it.
        if !self.landed.iter().all(outcomes::went_well) {
            self.wind_down().await;
        }
    }

    /// Waits for the oldest wave in the air, if there is one. Nothing is lost if the wait is given up.
    async fn land(&mut self) {
        if let Some(flight) = self.in_air.front_mut() {
            // A function can take 15 minutes to answer.
            let deliveries = progress::wait_for(flight)
                .await
                .expect("sending does not panic");
            self.landed.extend(deliveries);
            self.in_air.pop_front();
        }
    }

    /// Makes the next transaction the step's last.
    async fn wind_down(&mut self) {
        self.may_launch = false;
        while !self.in_air.is_empty() {
            self.land().await;
        }
    }

    async fn lock_and_advance(&mut self) -> Result<Next> {
        let db = &self.sender.db;
        if self.may_launch {
            self.waves.until_packing_is_under_way().await;
            let mut detector = progress::wait_for(self.sender.detector.lock()).await;
            let mut connection = db.pool().acquire().await?;
            self.may_launch = detector.check(db, &mut connection).await?;
        }
        match runs::lock_leased(db, self.lease).await? {
            Some((tx, run)) => self.advance(tx, run).await,
            // Whoever took the lease over has put these sends in doubt, and a person may be acting on that.
            None => Ok(Next::Done),
        }
    }

    /// Records what has landed, and launches a wave if the replay may send one now.
    async fn advance(&mut self, mut tx: LockedQueue, mut run: Run) -> Result<Next> {
        if !self.landed.is_empty() {
            outcomes::record(&mut tx, &mut run, &self.landed, self.rate).await?;
            if runs::stage(&mut tx, &run).await?.counts.waiting() == 0 {
                // After a stage's last wave, its watch starts at once.
                (self.may_launch, self.paid_until) = (false, Instant::now());
            }
        }
        if self.may_launch {
            self.waves.finish_packing().await?;
        }
        let has_time = run.now < self.until;
        self.may_launch &= run.state == ReplayState::Running
            && run.stage == self.stage
            && (has_time || self.waves.has_packed())
            && !self.stop.is_cancelled();

        let (mut launch, mut wait) = (None, None);
        if self.may_launch {
            match pacing::take_turn(&mut tx, &run, &self.room).await? {
                Turn::After(time) => wait = Some(time),
                Turn::Now(allowance) if self.in_air.len() >= allowance.waves => {}
                Turn::Now(allowance) => {
                    let packs_ahead = has_time && allowance.waves > 1;
                    let wave = self
                        .waves
                        .next(&mut tx, &run, allowance, packs_ahead)
                        .await?;
                    if wave.is_empty() {
                        self.may_launch = false;
                    } else {
                        paces::charge(&mut tx, &run, wave.len(), allowance.rate).await?;
                        launch = Some((wave, allowance));
                    }
                }
            }
        }

        let is_worth_waiting =
            self.waves.has_packed() && wait.is_some_and(|wait| wait.as_secs_f64() <= WAVE_SECONDS);
        if launch.is_none() && self.in_air.is_empty() && !is_worth_waiting {
            // A wait is short, since the rate can change.
            let unpaid = self.paid_until.saturating_duration_since(Instant::now());
            let next = wait.unwrap_or(unpaid).min(LOOK_AGAIN);
            leases::release(&mut tx, self.lease, Some(next)).await?;
            tx.commit().await?;
            return Ok(Next::Done);
        }

        let started = Instant::now();
        tx.commit().await?;
        self.landed.clear();
        let Some((wave, allowance)) = launch else {
            return Ok(Next::Wait(wait.map(|wait| started + wait)));
        };
        (self.rate, self.paid_until) = (allowance.rate, started + allowance.time_for(wave.len()));
        let (aws, pointers) = (self.sender.queue.aws.clone(), self.pointers.clone());
        self.in_air
            .push_back(dispatch::launch(aws, wave, pointers, allowance, started));
        // The backlog guard's look is good for one wave.
        self.may_launch = run.plan.max_backlog.is_none();
        let has_place = self.in_air.len() < allowance.waves;
        Ok(Next::Wait(has_place.then_some(self.paid_until)))
    }
}
