import java.io.BufferedReader;
import java.io.File;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.List;
import weka.classifiers.Classifier;
import weka.core.Instances;
import weka.core.converters.CSVLoader;

/**
 * Loads the CSV files in its arguments. For each input line "CLASS STRIDE", prints that learner's
 * mean ten-fold RMSE on every STRIDE-th file. Row i is in fold i mod 10.
 */
public class WekaFolds {
    public static void main(String[] paths) throws Exception {
        List<Instances[][]> tables = new ArrayList<>();
        for (String path : paths) {
            CSVLoader loader = new CSVLoader();
            loader.setSource(new File(path));
            Instances rows = loader.getDataSet();
            rows.setClassIndex(rows.numAttributes() - 1);
            Instances[][] folds = new Instances[10][];
            for (int fold = 0; fold < 10; fold++) {
                folds[fold] = new Instances[] {new Instances(rows, 0), new Instances(rows, 0)};
                for (int row = 0; row < rows.numInstances(); row++) {
                    folds[fold][row % 10 == fold ? 1 : 0].add(rows.instance(row));
                }
            }
            tables.add(folds);
        }
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = input.readLine()) != null; ) {
            String[] words = line.split(" ");
            String className = words[0];
            int stride = Integer.parseInt(words[1]);
            double totalRmse = 0;
            int foldCount = 0;
            for (int table = 0; table < tables.size(); table += stride) {
                for (Instances[] fold : tables.get(table)) {
                    totalRmse += computeRmse(Classifier.forName(className, null), fold[0], fold[1]);
                    foldCount++;
                }
            }
            System.out.println(totalRmse / foldCount);
        }
    }

    static double computeRmse(Classifier model, Instances train, Instances test) throws Exception {
        model.buildClassifier(train);
        double squaredError = 0;
        for (int row = 0; row < test.numInstances(); row++) {
            double prediction = model.classifyInstance(test.instance(row));
            double residual = prediction - test.instance(row).classValue();
            squaredError += residual * residual;
        }
        return Math.sqrt(squaredError / test.numInstances());
    }
}
