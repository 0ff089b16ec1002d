//! Sums over the rows of each cluster, relative to a common origin.

#[derive(Clone, Copy, Default)]
pub(super) struct ClusterStatistics {
    pub member_count: i32,
    pub weight: f64,
    /// The weighted absolute values of the current rows, and of the removed rows. The second bounds
    /// the rounding error that subtraction has left in the sums.
    pub magnitude: f64,
    pub removed_magnitude: f64,
}

impl ClusterStatistics {
    #[inline(always)]
    pub fn add(&mut self, other: &Self) {
        self.member_count += other.member_count;
        self.weight += other.weight;
        self.magnitude += other.magnitude;
        self.removed_magnitude += other.removed_magnitude;
    }
}

pub(super) struct ClusterTotals {
    pub cluster_statistics: Vec<ClusterStatistics>,
    /// Weighted sums, cluster by cluster.
    pub sums: Vec<f64>,
}

impl ClusterTotals {
    pub fn zero(cluster_count: usize, width: usize) -> Self {
        Self {
            cluster_statistics: vec![ClusterStatistics::default(); cluster_count],
            sums: vec![0.0; cluster_count * width],
        }
    }

    pub fn add(&mut self, other: &Self) {
        self.cluster_statistics
            .iter_mut()
            .zip(&other.cluster_statistics)
            .for_each(|(total, addend)| total.add(addend));
        self.sums.iter_mut().zip(&other.sums).for_each(|(total, addend)| *total += addend);
    }

    /// A cluster without rows keeps its centre.
    pub fn write_means(&self, origin: &[f64], centres: &mut [f64]) {
        let centres_and_sums = centres.chunks_mut(origin.len()).zip(self.sums.chunks(origin.len()));
        for ((centre, sums), statistics) in centres_and_sums
            .zip(&self.cluster_statistics)
            .filter(|(_, statistics)| statistics.member_count > 0)
        {
            for ((value, sum), origin) in centre.iter_mut().zip(sums).zip(origin) {
                *value = origin + sum / statistics.weight;
            }
        }
    }
}
